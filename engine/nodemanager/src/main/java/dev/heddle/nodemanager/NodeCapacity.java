package dev.heddle.nodemanager;

import dev.heddle.config.Config;
import dev.heddle.config.NodeSettings;
import dev.heddle.config.Printable;
import dev.heddle.protocol.Resource;
import dev.heddle.runtime.StartException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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

  static Resource hardware() {
    String key = "MemTotal:";
    try {
      for (String line : Files.readAllLines(Path.of("/proc/meminfo"))) {
        if (line.startsWith(key)) {
          long kilobytes = Long.parseLong(line.substring(key.length()).replace("kB", "").strip());
          return Resource.of(kilobytes / 1024, Runtime.getRuntime().availableProcessors());
        }
      }
      throw new IOException("it has no " + key + " line");
    } catch (IOException e) {
      throw new StartException("cannot read /proc/meminfo: " + Printable.reason(e), e);
    }
  }
}
