package dev.heddle.cli;

import dev.heddle.config.Address;
import dev.heddle.config.Config;
import dev.heddle.config.HadoopJars;
import dev.heddle.config.HadoopSettings;
import dev.heddle.config.Setting;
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

  private DevHadoop() {}

  static void switchOn(Map<String, String> overrides) {
    HadoopJars.requireSuitableJdk();
    String key = HadoopSettings.ENABLED.key();
    String given = overrides.put(key, "true");
    if (given != null && !given.strip().equalsIgnoreCase("true")) {
      throw Failure.badInput("--hadoop sets " + key + " to true; leave that -D out");
    }
  }

  /** What stock clients need on one machine, for the settings that the user leaves unset. */
  static Map<String, String> defaults(Config given) {
    Map<String, String> defaults = new LinkedHashMap<>();
    // A real cluster's timeline server must not hear of this one's applications.
    if (given.forPlugins().get(PUBLISHES_TIMELINE).isPresent()) {
      defaults.put(PUBLISHES_TIMELINE, "false");
    }
    return defaults;
  }
}
