package dev.heddle.nodemanager;

import dev.heddle.config.Config;
import dev.heddle.config.NodeSettings;
import dev.heddle.protocol.Resource;
import dev.heddle.runtime.StartException;
import java.util.Map;
import java.util.function.Consumer;

/** What a node offers: as configured, or else as detected. */
final class NodeCapacity {
  /** The rest is for the system and the daemons. */
  private static final int OFFERED_MEMORY_PERCENT = 80;

  private NodeCapacity() {}

  static Resource of(Config config, Resource hardware, Consumer<String> warnings) {
    long memory =
        config
            .get(NodeSettings.MEMORY_MB)
            .map(Long::valueOf)
            .orElse(hardware.memoryMb() * OFFERED_MEMORY_PERCENT / 100);
    long vcores = config.get(NodeSettings.VCORES).map(Long::valueOf).orElse(hardware.vcores());
    if (memory > hardware.memoryMb()) {
      warnings.accept(
          NodeSettings.MEMORY_MB.key()
              + " is "
              + memory
              + ", but this machine has "
              + hardware.memoryMb()
              + " MB");
    }
    if (vcores > hardware.vcores()) {
      warnings.accept(
          NodeSettings.VCORES.key()
              + " is "
              + vcores
              + ", but this machine has "
              + hardware.vcores()
              + " processors");
    }
    Resource capacity = Resource.of(memory, vcores);
    for (Map.Entry<String, Long> other : NodeSettings.otherResources(config).entrySet()) {
      capacity = capacity.with(other.getKey(), other.getValue());
    }
    return capacity;
  }

  /** The machine's, within the limits of this process's cgroups. */
  static Resource hardware(OwnCgroups cgroups) {
    long kilobytes = ProcessTable.kilobytes("meminfo", "MemTotal:", -1);
    if (kilobytes < 0) {
      throw new StartException("cannot read the size of memory from /proc/meminfo");
    }
    return Resource.of(
        Math.min(kilobytes >> 10, cgroups.memoryLimit() >> 20),
        Math.min(Runtime.getRuntime().availableProcessors(), cgroups.processorLimit()));
  }
}
