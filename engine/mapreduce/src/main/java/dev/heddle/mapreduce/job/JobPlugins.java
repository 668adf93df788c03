package dev.heddle.mapreduce.job;

import dev.heddle.config.Plugins;
import dev.heddle.config.Printable;
import dev.heddle.protocol.internal.ContainerEnvironment;
import dev.heddle.spi.shuffle.ShuffleProvider;
import dev.heddle.spi.sort.CollectorProvider;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * Finds a job's collector and shuffle: in its own jars, then among the cluster's plugins.
 *
 * @param folder holds a folder for each of the cluster's plugins
 */
public record JobPlugins(List<Path> jars, Optional<Path> folder) {
  /** Where a container has the job's jars. */
  public static final String JARS = ".heddle-jars";

  /** Those of the container that this process runs in. */
  public static JobPlugins fromEnvironment() {
    List<Path> jars = new ArrayList<>();
    while (Files.exists(Path.of(jarName(jars.size())))) {
      jars.add(Path.of(jarName(jars.size())).toAbsolutePath());
    }
    return new JobPlugins(
        jars, Optional.ofNullable(System.getenv(ContainerEnvironment.PLUGINS)).map(Path::of));
  }

  public static String jarName(int index) {
    return JARS + "/" + index + ".jar";
  }

  public CollectorProvider collector(String name) {
    return find(CollectorProvider.class, CollectorProvider::name, "collector", name);
  }

  public ShuffleProvider shuffle(String name) {
    return find(ShuffleProvider.class, ShuffleProvider::name, "shuffle", name);
  }

  private <T> T find(Class<T> kind, Function<T, String> nameOf, String what, String name) {
    Set<String> names = new TreeSet<>();
    List<String> problems = new ArrayList<>();
    for (boolean own : new boolean[] {true, false}) {
      Plugins<T> plugins = own ? Plugins.inJars(kind, jars) : Plugins.find(kind, folder);
      problems.addAll(plugins.problems());
      // The folders come after the class path, and an operator's plugin replaces a built-in one.
      for (int i = plugins.found().size() - 1; i >= 0; i--) {
        T plugin = plugins.found().get(i).plugin();
        if (name.equals(nameOf.apply(plugin))) {
          return plugin;
        }
        names.add(nameOf.apply(plugin));
      }
      // Going on could run another plugin of the same name, unnoticed.
      if (!problems.isEmpty() && own) {
        throw JobException.refusal(String.join("; ", problems));
      }
    }
    problems.add(
        0,
        "there is no %s named %s; choose one of %s, or bring it with --jar"
            .formatted(what, Printable.quote(name), String.join(", ", names)));
    throw JobException.refusal(String.join("; ", problems));
  }
}
