package dev.heddle.bench.parts;

import dev.heddle.config.Config;
import dev.heddle.config.Plugins;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Param;

/** A suite for a kind of plugin, built in or not. */
public abstract class PluggablePart extends Part {
  /** A plugin's jar, or a folder of its jars. */
  @Param("")
  public String plugin = "";

  /** A folder of {@code *-site.xml} files, and the policies' own. */
  @Param("")
  public String conf = "";

  /** As {@code key=value;key=value}, over those files. */
  @Param("")
  public String settings = "";

  /** The defaults stand in for {@link #conf} when that is not given. */
  Config config(Map<String, String> defaults) {
    Map<String, String> overrides = new HashMap<>(conf.isEmpty() ? defaults : Map.of());
    for (String pair : settings.split(";", -1)) {
      int equals = pair.indexOf('=');
      if (equals > 0) {
        overrides.put(pair.substring(0, equals).strip(), pair.substring(equals + 1));
      } else if (!pair.isBlank()) {
        throw new IllegalArgumentException("settings: '" + pair + "' is not key=value");
      }
    }
    return Config.load(conf.isEmpty() ? null : Path.of(conf), overrides);
  }

  /** Looks in {@link #plugin}, under a class loader like a daemon's, and then in Heddle. */
  <T> T find(Class<T> kind, Function<T, String> nameOf, String wanted) throws IOException {
    Plugins<T> own = Plugins.inJars(kind, jars());
    if (!own.problems().isEmpty()) {
      throw new IllegalArgumentException(plugin + ": " + String.join("; ", own.problems()));
    }
    Set<String> present = new TreeSet<>();
    for (Plugins<T> plugins : List.of(own, Plugins.find(kind, Optional.empty()))) {
      for (Plugins.Found<T> found : plugins.found()) {
        String name = nameOf.apply(found.plugin());
        if (name.equals(wanted)) {
          return found.plugin();
        }
        present.add(name);
      }
    }
    throw new IllegalArgumentException(
        "no %s is named '%s'; those present are %s. Give yours with -p plugin=JAR"
            .formatted(kind.getSimpleName(), wanted, String.join(", ", present)));
  }

  private List<Path> jars() throws IOException {
    Path path = Path.of(plugin);
    if (plugin.isEmpty()) {
      return List.of();
    }
    if (Files.isRegularFile(path)) {
      return List.of(path);
    }
    if (!Files.isDirectory(path)) {
      throw new IllegalArgumentException(
          "plugin: there is no jar or folder " + path.toAbsolutePath());
    }
    try (Stream<Path> files = Files.list(path)) {
      return files.filter(file -> file.toString().endsWith(".jar")).sorted().toList();
    }
  }
}
