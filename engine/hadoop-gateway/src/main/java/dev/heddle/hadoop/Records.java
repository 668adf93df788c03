package dev.heddle.hadoop;

import dev.heddle.protocol.AttemptId;
import java.nio.ByteBuffer;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.jspecify.annotations.Nullable;

/**
 * Converts ids and sizes. Whatever a client may have left out or made up is refused with an {@link
 * IllegalArgumentException}.
 */
public final class Records {
  private Records() {}

  /** A field that the protocol lets a client omit, though the call makes no sense without it. */
  public static <T> T required(@Nullable T field, String what) {
    if (field == null) {
      throw new IllegalArgumentException("the request lacks " + what);
    }
    return field;
  }

  /** The buffer's remaining bytes, which it keeps. */
  public static byte[] bytes(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.duplicate().get(bytes);
    return bytes;
  }

  public static ApplicationId hadoop(dev.heddle.protocol.ApplicationId id) {
    return ApplicationId.newInstance(id.clusterTimestamp(), id.id());
  }

  public static ApplicationAttemptId hadoop(AttemptId id) {
    return ApplicationAttemptId.newInstance(hadoop(id.applicationId()), id.attempt());
  }

  public static ContainerId hadoop(dev.heddle.protocol.ContainerId id) {
    return ContainerId.newContainerId(hadoop(id.attemptId()), id.id());
  }

  /** Types beyond memory and vcores must be known to Hadoop's {@code ResourceUtils}. */
  public static Resource hadoop(dev.heddle.protocol.Resource size) {
    int vcores = (int) Math.min(Integer.MAX_VALUE, size.vcores());
    Resource resource = Resource.newInstance(size.memoryMb(), vcores);
    size.extras().forEach(resource::setResourceValue);
    return resource;
  }

  public static dev.heddle.protocol.ApplicationId heddle(@Nullable ApplicationId given) {
    ApplicationId id = required(given, "an application id");
    return new dev.heddle.protocol.ApplicationId(id.getClusterTimestamp(), id.getId());
  }

  public static AttemptId heddle(@Nullable ApplicationAttemptId given) {
    ApplicationAttemptId id = required(given, "an attempt id");
    return new AttemptId(heddle(id.getApplicationId()), id.getAttemptId());
  }

  public static dev.heddle.protocol.ContainerId heddle(@Nullable ContainerId given) {
    ContainerId id = required(given, "a container id");
    return new dev.heddle.protocol.ContainerId(
        heddle(id.getApplicationAttemptId()), id.getContainerId());
  }

  public static dev.heddle.protocol.Resource heddle(@Nullable Resource given) {
    Resource size = required(given, "a size");
    var result = dev.heddle.protocol.Resource.of(size.getMemorySize(), size.getVirtualCores());
    ResourceInformation[] types = size.getResources();
    for (int type = 2; type < types.length; type++) {
      result = result.with(types[type].getName(), types[type].getValue());
    }
    return result;
  }
}
