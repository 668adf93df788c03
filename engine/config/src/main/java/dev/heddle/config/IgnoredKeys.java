package dev.heddle.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Tells the operator, briefly, which of their settings have no effect. */
final class IgnoredKeys {
  private static final int MOST_NAMED = 8;

  private static final List<String> OTHER_COMPONENTS =
      List.of(
          "dfs.",
          "fs.",
          "ha.",
          "hadoop.",
          "io.",
          "ipc.",
          "mapred.",
          "mapreduce.",
          "net.",
          "spark.",
          "tez.",
          "yarn.app.mapreduce.",
          "yarn.federation.",
          "yarn.router.",
          "yarn.service.",
          "yarn.sharedcache.",
          "yarn.timeline-service.");

  private IgnoredKeys() {}

  static boolean belongsToPolicy(String key) {
    return key.startsWith("yarn.scheduler.capacity.") || key.startsWith("yarn.scheduler.fair.");
  }

  /** Marks each declared key as used, and with it the keys that its value refers to. */
  static void readDeclared(Config config) {
    List<String> types = List.of();
    try {
      types = ResourceType.otherNames(config);
    } catch (ConfigException e) {
      // Whoever needs the value reports this. Meanwhile no type's keys count as honoured.
    }
    for (Setting<?> setting : SettingGroup.allSettings()) {
      if (!HadoopSettings.takesEffect(setting, config)) {
        continue;
      }
      if (setting.key().contains(Setting.NAME)) {
        types.forEach(type -> read(config, setting.of(type)));
      } else {
        read(config, setting);
      }
    }
    try {
      config
          .get(FileSettings.AUX_SERVICES)
          .forEach(name -> config.text(FileSettings.serviceClassKey(name)));
      if (config.get(HadoopSettings.ENABLED)) {
        readGatewayKeys(config);
      }
    } catch (ConfigException e) {
      // The NodeManager reports this.
    }
    try {
      HaSettings.readMembers(config);
    } catch (ConfigException e) {
      // Whoever needs an address reports this.
    }
    for (String type : List.of(ResourceType.MEMORY, ResourceType.VCORES)) {
      read(config, SchedulerSettings.TYPE_MINIMUM.of(type));
      read(config, SchedulerSettings.TYPE_MAXIMUM.of(type));
      read(config, SchedulerSettings.TYPE_INCREMENT.of(type));
    }
  }

  /** A node hands these to Hadoop's own file systems and auxiliary services. */
  private static void readGatewayKeys(Config config) {
    List<String> prefixes = new ArrayList<>(List.of("dfs.", "fs.", "ipc.client."));
    for (String name : config.get(FileSettings.AUX_SERVICES)) {
      prefixes.add(FileSettings.AUX_SERVICES.key() + "." + name + ".classpath");
      prefixes.add(FileSettings.AUX_SERVICES.key() + "." + name + ".system-classes");
      String type = config.text(FileSettings.serviceClassKey(name)).orElse("");
      if (type.startsWith("org.apache.hadoop.mapred.")) {
        prefixes.add("mapreduce.shuffle.");
      } else if (type.startsWith("org.apache.spark.")) {
        prefixes.addAll(List.of("spark.authenticate", "spark.shuffle.", "spark.yarn.shuffle."));
      }
    }
    for (String key : config.keys()) {
      try {
        if (prefixes.stream().anyMatch(key::startsWith)) {
          config.text(key);
        }
      } catch (ConfigException e) {
        // The gateway passes over it too.
      }
    }
  }

  private static void read(Config config, Setting<?> setting) {
    try {
      config.text(setting.key());
    } catch (ConfigException e) {
      // A value that is wrong is not ignored: whoever needs it reports it.
    }
  }

  static List<String> describe(List<String> ignored, Map<String, Property> properties) {
    Map<String, List<String>> bySource = new TreeMap<>();
    List<String> others = new ArrayList<>();
    for (String key : ignored) {
      Property property = properties.get(key);
      boolean typed = property == null || property.origin().equals(Property.COMMAND_LINE);
      if (isOtherComponents(key) && !typed) {
        others.add(key);
      } else {
        String source = property == null || typed ? Property.COMMAND_LINE : property.siteFile();
        bySource.computeIfAbsent(source, unused -> new ArrayList<>()).add(key);
      }
    }
    List<String> lines = new ArrayList<>();
    bySource.forEach(
        (source, keys) ->
            lines.add("ignoring " + count(keys.size()) + " from " + source + ": " + some(keys)));
    if (!others.isEmpty()) {
      lines.add("ignoring " + sumUp(others));
    }
    return lines;
  }

  static boolean isOtherComponents(String key) {
    return OTHER_COMPONENTS.stream().anyMatch(key::startsWith);
  }

  /** One phrase for keys that all belong to other components. */
  static String sumUp(List<String> keys) {
    return count(keys.size())
        + " of other Hadoop components: "
        + OTHER_COMPONENTS.stream()
            .filter(prefix -> keys.stream().anyMatch(key -> key.startsWith(prefix)))
            .map(prefix -> prefix + "*")
            .collect(Collectors.joining(", "));
  }

  private static String count(int settings) {
    return settings + (settings == 1 ? " setting" : " settings");
  }

  private static String some(List<String> keys) {
    return keys.size() <= MOST_NAMED
        ? String.join(", ", keys)
        : String.join(", ", keys.subList(0, MOST_NAMED))
            + " and "
            + (keys.size() - MOST_NAMED)
            + " more";
  }
}
