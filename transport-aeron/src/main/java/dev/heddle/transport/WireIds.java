package dev.heddle.transport;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.transport.wire.ContainerIdDecoder;
import dev.heddle.transport.wire.ContainerIdEncoder;
import org.jspecify.annotations.Nullable;

/** Container ids to and from messages, for the paths that may allocate. */
public final class WireIds {
  private WireIds() {}

  /** Throws {@link IllegalArgumentException} if it is malformed. */
  public static ContainerId read(ContainerIdDecoder id) {
    ApplicationId application = new ApplicationId(id.clusterTimestamp(), id.application());
    return ContainerId.of(new AttemptId(application, id.attempt()), id.epoch(), id.sequence());
  }

  public static @Nullable ContainerId readOrNull(ContainerIdDecoder id) {
    try {
      return read(id);
    } catch (IllegalArgumentException e) {
      return null;
    }
  }

  public static void write(ContainerId id, ContainerIdEncoder out) {
    out.clusterTimestamp(id.applicationId().clusterTimestamp())
        .epoch(id.epoch())
        .application(id.applicationId().id())
        .attempt(id.attemptId().attempt())
        .sequence(id.sequence());
  }
}
