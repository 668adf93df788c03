package dev.heddle.spi;

import java.util.Optional;

/**
 * The cluster's settings, as a plugin reads them. Heddle notes which keys are read, and reports the
 * rest to the operator as ignored, so read only what you honour.
 */
@FunctionalInterface
public interface PluginSettings {
  /** Returns the key's trimmed value, or nothing if it is not set. */
  Optional<String> get(String key);
}
