package dev.heddle.config;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Merges properties by Hadoop's rules: the last one wins, unless an earlier one was final. */
final class PropertyTable {
  /** Hadoop's old spellings. An old key is another name for the new one. */
  static final Map<String, String> DEPRECATED =
      Map.of(
          "fs.default.name", "fs.defaultFS",
          "mapred.job.map.memory.mb", "mapreduce.map.memory.mb",
          "mapred.job.reduce.memory.mb", "mapreduce.reduce.memory.mb",
          "mapred.map.child.java.opts", "mapreduce.map.java.opts",
          "mapred.reduce.child.java.opts", "mapreduce.reduce.java.opts",
          "topology.script.file.name", "net.topology.script.file.name",
          "topology.script.number.args", "net.topology.script.number.args",
          "topology.node.switch.mapping.impl", "net.topology.node.switch.mapping.impl");

  final Map<String, Property> properties = new LinkedHashMap<>();

  /** Where each final key was made final. */
  final Map<String, String> finals = new HashMap<>();

  final List<String> warnings = new ArrayList<>();

  static String currentName(String key) {
    return DEPRECATED.getOrDefault(key, key);
  }

  PropertyTable copy() {
    PropertyTable copy = new PropertyTable();
    copy.properties.putAll(properties);
    copy.finals.putAll(finals);
    copy.warnings.addAll(warnings);
    return copy;
  }

  /** Adds a file's property. As in Hadoop, an empty value sets nothing, but can be final. */
  void add(String name, Property property, boolean isFinal) {
    String key = currentName(name);
    String finalAt = finals.get(key);
    if (finalAt != null) {
      Property kept = properties.get(key);
      if (!property.value().isEmpty() && (kept == null || !kept.value().equals(property.value()))) {
        warnings.add(property.origin() + ": " + name + " has no effect: it is final at " + finalAt);
      }
      return;
    }
    if (!property.value().isEmpty()) {
      properties.put(key, property);
    }
    if (isFinal) {
      finals.put(key, property.origin());
    }
  }

  /** Adds what {@code mapred-site.xml} holds. As in Hadoop, it cannot configure the daemons. */
  void addJobSettings(PropertyTable jobs) {
    warnings.addAll(jobs.warnings);
    jobs.properties.forEach(
        (key, property) -> {
          Property other = properties.get(key);
          if (!SiteFiles.isForDaemons(key)) {
            add(key, property, jobs.finals.containsKey(key));
          } else if (other == null || !other.value().strip().equals(property.value().strip())) {
            warnings.add(
                property.origin()
                    + ": "
                    + key
                    + " has no effect here: it belongs in "
                    + SiteFiles.homeOf(key));
          }
        });
  }

  /** Applies {@code -D name=value}, which beats even a final value. An empty value unsets. */
  void override(String name, String value) {
    String key = currentName(name.strip());
    if (key.isEmpty()) {
      throw new ConfigException("-D needs key=value, and the key is missing");
    }
    Property old = properties.remove(key);
    if (!value.isEmpty()) {
      String siteFile = old == null ? SiteFiles.homeOf(key) : old.siteFile();
      properties.put(key, new Property(value, Property.COMMAND_LINE, siteFile));
    }
  }
}
