package dev.heddle.config;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The files of a configuration folder, and how they are written. */
final class SiteFiles {
  static final String CORE = "core-site.xml";
  static final String YARN = "yarn-site.xml";
  static final String RESOURCE_TYPES = "resource-types.xml";
  static final String CAPACITY = "capacity-scheduler.xml";
  static final String MAPRED = "mapred-site.xml";

  /** The fair policy reads this itself. */
  static final String FAIR = "fair-scheduler.xml";

  /** In the order of reading, which is that of Hadoop's ResourceManager. */
  static final List<String> READ = List.of(CORE, YARN, RESOURCE_TYPES, CAPACITY, MAPRED);

  /** Files that an operator might expect to have an effect. */
  static final List<String> NOT_READ = List.of("node-resources.xml");

  private SiteFiles() {}

  /** The file in which Hadoop looks for a key. */
  static String homeOf(String key) {
    if (key.startsWith("yarn.scheduler.capacity.")) {
      return CAPACITY;
    }
    if (key.startsWith("mapreduce.") || key.startsWith("yarn.app.mapreduce.")) {
      return MAPRED;
    }
    return key.startsWith("yarn.resource-types") ? RESOURCE_TYPES : YARN;
  }

  static boolean isForDaemons(String key) {
    return key.startsWith("heddle.") || (key.startsWith("yarn.") && !key.startsWith("yarn.app."));
  }

  /** Copies the files that policies read for themselves. */
  static void copyPolicyFiles(Path from, Path to, List<String> names) {
    for (String name : names) {
      try {
        if (Files.isRegularFile(from.resolve(name)) && !Files.isSameFile(from, to)) {
          Files.write(to.resolve(name), Files.readAllBytes(from.resolve(name)));
        }
      } catch (IOException e) {
        throw new ConfigException(
            "cannot copy " + name + " to " + to + ": " + Printable.reason(e), e);
      }
    }
  }

  static void write(PropertyTable table, Path folder) {
    Set<String> names = new LinkedHashSet<>(List.of(YARN));
    table.properties.values().forEach(property -> names.add(property.siteFile()));
    // A file left from before would bring back settings that have since been unset.
    READ.stream().filter(name -> Files.exists(folder.resolve(name))).forEach(names::add);
    List<Map.Entry<String, String>> files =
        names.stream().map(name -> Map.entry(name, render(table, name))).toList();
    try {
      Files.createDirectories(folder);
      for (Map.Entry<String, String> file : files) {
        Path draft = Files.writeString(folder.resolve(file.getKey() + ".new"), file.getValue());
        Files.move(draft, folder.resolve(file.getKey()), StandardCopyOption.ATOMIC_MOVE);
      }
    } catch (IOException e) {
      throw new ConfigException(
          "cannot write settings to " + folder + ": " + Printable.reason(e), e);
    }
  }

  private static String render(PropertyTable table, String siteFile) {
    StringBuilder xml =
        new StringBuilder("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<configuration>\n");
    table.properties.forEach(
        (key, property) -> {
          if (property.siteFile().equals(siteFile)) {
            xml.append("  <property>\n    <name>").append(escape(key, key)).append("</name>\n");
            xml.append("    <value>").append(escape(key, property.value())).append("</value>\n");
            if (table.finals.containsKey(key)) {
              xml.append("    <final>true</final>\n");
            }
            xml.append("  </property>\n");
          }
        });
    return xml.append("</configuration>\n").toString();
  }

  private static String escape(String key, String text) {
    if (text.chars().anyMatch(c -> c >= 0xfffe || (c < ' ' && "\t\n\r".indexOf(c) < 0))) {
      throw new ConfigException(
          key + ": " + Printable.quote(text) + " has a control character, which XML cannot hold");
    }
    return text.replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\r", "&#13;");
  }
}
