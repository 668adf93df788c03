package dev.heddle.config;

import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Loads the Hadoop gateway from the folder {@code hadoop} beside {@code heddle.jar}. Its class
 * loader sees Heddle's classes, and Heddle's sees none of Hadoop's.
 */
public final class HadoopJars {
  /** The system property that names another folder. */
  public static final String FOLDER_PROPERTY = "heddle.hadoop.jars";

  /** Hadoop 3.4 calls {@code Subject.getSubject}, which throws on later ones. */
  private static final int NEWEST_JDK = 22;

  private static @Nullable ClassLoader loader;

  private HadoopJars() {}

  /** The gateway's provider of a daemon's interface, unless the settings leave it off. */
  public static <T> Optional<T> load(Config config, Class<T> service) {
    return config.get(HadoopSettings.ENABLED) ? Optional.of(load(service)) : Optional.empty();
  }

  /** The gateway's provider of a service, or a {@link ConfigException} that says why not. */
  public static <T> T load(Class<T> service) {
    requireSuitableJdk();
    return ServiceLoader.load(service, service.getClassLoader())
        .findFirst()
        .or(() -> ServiceLoader.load(service, loader()).findFirst())
        .orElseThrow(() -> missing("it has no " + service.getSimpleName()));
  }

  /** Does work in which Hadoop may look for classes. Threads that it starts can do so too. */
  public static <T> T within(Object provider, Supplier<T> work) {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(provider.getClass().getClassLoader());
    try {
      return work.get();
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  public static void requireSuitableJdk() {
    int jdk = Runtime.version().feature();
    if (jdk > NEWEST_JDK) {
      throw new ConfigException(
          "the Hadoop gateway needs JDK 17 to %d, since Hadoop 3.4's classes fail on JDK %d;"
                  .formatted(NEWEST_JDK, jdk)
              + " point JAVA_HOME at one");
    }
  }

  private static synchronized ClassLoader loader() {
    if (loader == null) {
      try (Stream<Path> files = Files.list(folder())) {
        List<URL> jars = new ArrayList<>();
        for (Path jar : files.filter(file -> file.toString().endsWith(".jar")).sorted().toList()) {
          jars.add(jar.toUri().toURL());
        }
        loader =
            new URLClassLoader(
                "hadoop", jars.toArray(new URL[0]), HadoopJars.class.getClassLoader());
      } catch (IOException e) {
        throw missing(Printable.reason(e));
      }
    }
    return loader;
  }

  private static Path folder() {
    String named = System.getProperty(FOLDER_PROPERTY);
    if (named != null) {
      return Path.of(named);
    }
    try {
      URL ownJar = HadoopJars.class.getProtectionDomain().getCodeSource().getLocation();
      return Path.of(ownJar.toURI()).resolve("../../hadoop").normalize();
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  private static ConfigException missing(String reason) {
    return new ConfigException(
        "cannot load the Hadoop gateway from %s: %s; the tarball has it, and ./heddle builds it when given -D %s=true"
            .formatted(folder(), reason, HadoopSettings.ENABLED.key()));
  }
}
