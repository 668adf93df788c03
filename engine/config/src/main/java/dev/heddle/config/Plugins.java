package dev.heddle.config;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.jar.JarFile;
import java.util.stream.Stream;

/**
 * The plugins of one kind, from the class path and from each folder under {@code plugins}.
 *
 * @param problems one line for each plugin that could not be loaded; the others still work
 */
public record Plugins<T>(List<Found<T>> found, List<String> problems) {
  /** A plugin, and where it lies. */
  public record Found<T>(T plugin, String source) {}

  /** The launcher sets this system property to the installation's folder. */
  private static final String HOME = "heddle.home";

  public static <T> Plugins<T> find(Class<T> kind, Config config) {
    Plugins<T> plugins = new Plugins<>(new ArrayList<>(), new ArrayList<>());
    plugins.add(kind, Plugins.class.getClassLoader(), "the class path");
    Optional<Path> root = root(config);
    if (root.isPresent()) {
      try {
        for (Path entry : list(root.get())) {
          plugins.addFolder(kind, entry);
        }
      } catch (IOException e) {
        throw new ConfigException("cannot read " + root.get() + ": " + Printable.reason(e), e);
      }
    }
    return plugins;
  }

  /** Where {@link #find} looks, in words. */
  public static String places(Config config) {
    return root(config)
        .map(root -> "the class path and the folders in " + root)
        .orElse("the class path, as " + ClusterSettings.PLUGINS_DIR.key() + " is not set");
  }

  private static Optional<Path> root(Config config) {
    Optional<Path> set = config.get(ClusterSettings.PLUGINS_DIR);
    if (set.isPresent() && !Files.isDirectory(set.get())) {
      throw config.invalid(ClusterSettings.PLUGINS_DIR.key(), set.get() + " is not a folder");
    }
    return set.or(
        () ->
            Optional.ofNullable(System.getProperty(HOME))
                .map(home -> Path.of(home, "plugins"))
                .filter(Files::isDirectory));
  }

  private void addFolder(Class<T> kind, Path folder) {
    if (!Files.isDirectory(folder)) {
      if (isJar(folder)) {
        problems.add(folder + " is not loaded: put each plugin's jars in a folder of their own");
      }
      return;
    }
    Path reading = folder;
    try {
      List<Path> jars = list(folder).stream().filter(Plugins::isJar).toList();
      for (Path jar : jars) {
        reading = jar;
        // A class loader passes over a damaged jar in silence.
        new JarFile(jar.toFile()).close();
      }
      add(
          kind,
          new PluginClassLoader(String.valueOf(folder.getFileName()), jars),
          folder.toString());
    } catch (IOException e) {
      problems.add("cannot read " + reading + ": " + Printable.reason(e));
    }
  }

  private void add(Class<T> kind, ClassLoader loader, String source) {
    try {
      for (T plugin : ServiceLoader.load(kind, loader)) {
        found.add(new Found<>(plugin, source));
      }
    } catch (ServiceConfigurationError | LinkageError e) {
      String cause = e.getCause() == null ? "" : " (" + e.getCause() + ")";
      problems.add("cannot load a plugin from " + source + ": " + e.getMessage() + cause);
    }
  }

  private static boolean isJar(Path file) {
    return file.toString().endsWith(".jar");
  }

  private static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.sorted().toList();
    }
  }
}
