package dev.heddle.config;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Writes configuration folders for tests. */
final class Folder {
  private Folder() {}

  static String property(String name, String value) {
    return "<property><name>" + name + "</name><value>" + value + "</value></property>";
  }

  /** A document whose first element is on line 2, and each of the others on the next. */
  static String document(String... elements) {
    return "<configuration xmlns:xi='http://www.w3.org/2001/XInclude'>\n"
        + String.join("\n", elements)
        + "\n</configuration>\n";
  }

  static Config load(Path folder, String... elements) throws IOException {
    return loadText(folder, document(elements));
  }

  static Config loadText(Path folder, String yarnSite) throws IOException {
    Files.writeString(folder.resolve("yarn-site.xml"), yarnSite);
    return Config.load(folder, Map.of());
  }
}
