package dev.heddle.nodemanager;

import java.nio.file.Path;
import java.util.Map;

/**
 * What has been made ready for a container.
 *
 * @param files by their path in the working folder
 * @param variables the auxiliary services' metadata
 */
record Supplies(Map<String, Cached> files, Map<String, String> variables) {
  static final Supplies NONE = new Supplies(Map.of(), Map.of());

  /** A file or folder in the cache, to be copied or else linked to. */
  record Cached(Path path, boolean copied) {}
}
