package dev.heddle.config;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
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

  private static final Duration PATIENCE = Duration.ofSeconds(20);

  /** A loader that fails to list its providers may fail in the same way for ever. */
  private static final int MOST_FAULTS_IN_A_FOLDER = 10;

  /** What is looked for, and how each is tried out. */
  private record Search<T>(Class<T> kind, Duration patience, Consumer<T> trial) {}

  public static <T> Plugins<T> find(Class<T> kind, Config config) {
    return find(kind, config, PATIENCE, plugin -> {});
  }

  /** Leaves out a plugin whose constructor and trial together throw, or outlast the patience. */
  public static <T> Plugins<T> find(
      Class<T> kind, Config config, Duration patience, Consumer<T> trial) {
    return find(new Search<>(kind, patience, trial), folder(config));
  }

  /** For a process that knows the {@link #folder}, and not the settings. */
  public static <T> Plugins<T> find(Class<T> kind, Optional<Path> root) {
    return find(new Search<>(kind, PATIENCE, plugin -> {}), root);
  }

  private static <T> Plugins<T> find(Search<T> search, Optional<Path> root) {
    Plugins<T> plugins = new Plugins<>(new ArrayList<>(), new ArrayList<>());
    plugins.add(search, Plugins.class.getClassLoader(), "the class path");
    if (root.isPresent()) {
      try {
        for (Path entry : list(root.get())) {
          plugins.addFolder(search, entry);
        }
      } catch (IOException e) {
        throw new ConfigException("cannot read " + root.get() + ": " + Printable.reason(e), e);
      }
    }
    return plugins;
  }

  /** Those in a job's own jars, which share one class loader. */
  public static <T> Plugins<T> inJars(Class<T> kind, List<Path> jars) {
    Plugins<T> plugins = new Plugins<>(new ArrayList<>(), new ArrayList<>());
    try {
      if (!jars.isEmpty()) {
        plugins.add(
            new Search<>(kind, PATIENCE, plugin -> {}),
            new PluginClassLoader("job", jars),
            "the job's jars");
      }
    } catch (IOException e) {
      plugins.problems.add("cannot read the job's jars: " + Printable.reason(e));
    }
    return plugins;
  }

  /** Where {@link #find} looks, in words. */
  public static String places(Config config) {
    return folder(config)
        .map(root -> "the class path and the folders in " + root)
        .orElse("the class path, as " + ClusterSettings.PLUGINS_DIR.key() + " is not set");
  }

  /** The folder that has a folder for each plugin, if there is one. */
  public static Optional<Path> folder(Config config) {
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

  private void addFolder(Search<T> search, Path folder) {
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
          search,
          new PluginClassLoader(String.valueOf(folder.getFileName()), jars),
          folder.toString());
    } catch (IOException e) {
      problems.add("cannot read " + reading + ": " + Printable.reason(e));
    }
  }

  private void add(Search<T> search, ClassLoader loader, String source) {
    Iterator<ServiceLoader.Provider<T>> providers =
        ServiceLoader.load(search.kind(), loader).stream().iterator();
    for (int faults = 0; faults < MOST_FAULTS_IN_A_FOLDER; faults++) {
      try {
        while (providers.hasNext()) {
          create(search, providers.next(), source);
        }
        return;
      } catch (ServiceConfigurationError | LinkageError e) {
        noteFault(source, e);
      }
    }
  }

  /** On a thread of its own, which is abandoned if it hangs. */
  private void create(Search<T> search, ServiceLoader.Provider<T> provider, String source) {
    FutureTask<T> creation =
        new FutureTask<>(
            () -> {
              T plugin = provider.get();
              search.trial().accept(plugin);
              return plugin;
            });
    Thread thread = new Thread(creation, "heddle-plugin-load");
    thread.setDaemon(true);
    thread.start();
    long millis = search.patience().toMillis();
    try {
      found.add(new Found<>(creation.get(millis, TimeUnit.MILLISECONDS), source));
    } catch (ExecutionException e) {
      noteFault(source, Objects.requireNonNull(e.getCause()));
    } catch (TimeoutException e) {
      creation.cancel(true);
      problems.add(
          "cannot load a plugin from %s: %s was not ready in %s ms"
              .formatted(source, provider.type().getName(), millis));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ConfigException("interrupted while loading a plugin from " + source, e);
    }
  }

  private void noteFault(String source, Throwable fault) {
    String cause = fault.getCause() == null ? "" : " (" + fault.getCause() + ")";
    String problem = "cannot load a plugin from " + source + ": " + fault.getMessage() + cause;
    if (!problems.contains(problem)) {
      problems.add(problem);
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
