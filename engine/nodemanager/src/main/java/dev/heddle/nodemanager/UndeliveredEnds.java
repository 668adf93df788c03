package dev.heddle.nodemanager;

import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerStatus;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The ends that masters are not known to have heard of. Their records stay on disk, and they are
 * listed at each registration, so that neither daemon's restart loses one.
 */
final class UndeliveredEnds {
  /** More than a node runs at once, or ends between two of a master's calls. */
  private static final int MOST = 8192;

  /** Without its launch context, which may be large. */
  @SuppressWarnings("ArrayRecordComponent") // Ends are never compared.
  record End(ContainerStatus status, byte[] token, Launch.Size size) {}

  private final Janitor janitor;
  private final Map<ContainerId, End> ends = new LinkedHashMap<>();

  UndeliveredEnds(Janitor janitor) {
    this.janitor = janitor;
  }

  Collection<End> all() {
    return ends.values();
  }

  void add(Launch launch, ContainerStatus status) {
    ends.put(launch.id(), new End(status, launch.tokenBytes(), launch.size()));
    if (ends.size() > MOST) {
      remove(ends.keySet().iterator().next());
    }
  }

  void remove(ContainerId id) {
    if (ends.remove(id) != null) {
      janitor.removeRecord(id);
    }
  }

  void removeIf(Predicate<ContainerId> unwanted) {
    ends.keySet().stream().filter(unwanted).toList().forEach(this::remove);
  }
}
