package dev.heddle.cli;

import com.sun.management.OperatingSystemMXBean;
import dev.heddle.config.Address;
import dev.heddle.config.Config;
import dev.heddle.config.HaSettings;
import dev.heddle.config.HadoopJars;
import dev.heddle.config.HadoopSettings;
import dev.heddle.config.NodeSettings;
import dev.heddle.config.Setting;
import java.lang.management.ManagementFactory;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What {@code dev start --hadoop} adds to a development cluster's settings. */
final class DevHadoop {
  static final List<Setting<Address>> MANAGER_ADDRESSES =
      List.of(
          HadoopSettings.CLIENT_ADDRESS,
          HadoopSettings.SCHEDULER_ADDRESS,
          HadoopSettings.ADMIN_ADDRESS);

  private static final String PUBLISHES_TIMELINE = "yarn.timeline-service.enabled";

  private static final String SHUFFLE_PORT = "mapreduce.shuffle.port";

  /** Hadoop's node claims this much of any machine, and its jobs' default sizes count on it. */
  private static final long LEAST_MEMORY_MB = 8192;

  private static final int LEAST_VCORES = 8;

  private DevHadoop() {}

  static void switchOn(Map<String, String> overrides) {
    HadoopJars.requireSuitableJdk();
    String key = HadoopSettings.ENABLED.key();
    String given = overrides.put(key, "true");
    if (given != null && !given.strip().equalsIgnoreCase("true")) {
      throw Failure.badInput("--hadoop sets " + key + " to true; leave that -D out");
    }
  }

  /** What must not be shared with a real cluster, or between the nodes. */
  static Map<String, String> own(DevFolder dev) {
    return Map.of(
        HadoopSettings.REMOTE_LOG_DIR.key(),
        "file://" + dev.path.resolve("state/yarn-logs"),
        SHUFFLE_PORT,
        "0");
  }

  /** What stock clients need on one machine, for the settings that the user leaves unset. */
  static Map<String, String> defaults(Config given) {
    Map<String, String> defaults = new LinkedHashMap<>();
    // A real cluster's timeline server must not hear of this one's applications.
    if (given.forPlugins().get(PUBLISHES_TIMELINE).isPresent()) {
      defaults.put(PUBLISHES_TIMELINE, "false");
    }
    long memoryMb =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize() >> 20;
    if (!given.isSet(NodeSettings.MEMORY_MB) && memoryMb * 4 / 5 < LEAST_MEMORY_MB) {
      defaults.put(NodeSettings.MEMORY_MB.key(), Long.toString(LEAST_MEMORY_MB));
    }
    if (!given.isSet(NodeSettings.VCORES)
        && Runtime.getRuntime().availableProcessors() < LEAST_VCORES) {
      defaults.put(NodeSettings.VCORES.key(), Integer.toString(LEAST_VCORES));
    }
    if (!given.isSet(HaSettings.RETRY_INTERVAL)) {
      // Hadoop's half a minute would be most of every restart and failover.
      defaults.put(HaSettings.RETRY_INTERVAL.key(), "250");
    }
    return defaults;
  }
}
