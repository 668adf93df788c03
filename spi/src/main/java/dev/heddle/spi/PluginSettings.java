package dev.heddle.spi;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The cluster's settings, as a plugin reads them while it is created. Heddle notes which keys are
 * read, and reports the rest to the operator as ignored, so read only what you honour.
 *
 * <p>Heddle implements every method. The defaults let a test get by with a lambda.
 */
@FunctionalInterface
public interface PluginSettings {
  /** Returns the key's trimmed value, or nothing if it is not set. */
  Optional<String> get(String key);

  /** As {@link #get}, but with the spaces at either end, which matter in an access list. */
  default Optional<String> getUntrimmed(String key) {
    return get(key);
  }

  /** The keys that are set and start with this. Listing a key does not count as reading it. */
  default List<String> keys(String prefix) {
    return List.of();
  }

  /** The cluster's resources, in the order of {@link dev.heddle.spi.policy.Amounts}. */
  default List<Resource> resources() {
    return List.of(new Resource("memory-mb", "Mi", 1024, 8192), new Resource("vcores", "", 1, 4));
  }

  /** Finds a file that exists. A relative name starts at the configuration folder. */
  default Optional<Path> file(String name) {
    return Optional.empty();
  }

  /** Tells the operator of something odd about a key. Heddle adds the file and line. */
  default void warn(String key, String problem) {}

  /** Tells the operator of something odd in a file of the plugin's own. */
  default void warn(Path file, int line, String problem) {}

  /** Reports an element or attribute in a file of the plugin's own as having no effect. */
  default void ignore(Path file, int line, String name) {}

  /**
   * A countable resource.
   *
   * @param units as Hadoop writes them, such as {@code Mi} or {@code G}; empty for a plain count
   * @param minimum the least that a container gets
   * @param maximum the most that a container may ask for, or {@link Long#MAX_VALUE}
   */
  record Resource(String name, String units, long minimum, long maximum) {}
}
