package dev.heddle.config;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Gathers the mistakes of steps that do not depend on each other. */
final class Mistakes {
  private final Map<String, ConfigException> byMessage = new LinkedHashMap<>();

  void attempt(Runnable step) {
    try {
      step.run();
    } catch (ConfigException e) {
      add(e);
    }
  }

  void add(ConfigException mistake) {
    byMessage.putIfAbsent(String.valueOf(mistake.getMessage()), mistake);
    for (Throwable other : mistake.getSuppressed()) {
      if (other instanceof ConfigException further) {
        add(further);
      }
    }
  }

  List<String> messages() {
    return List.copyOf(byMessage.keySet());
  }

  /** Throws the first, with the others suppressed. */
  void throwIfAny() {
    List<ConfigException> all = List.copyOf(byMessage.values());
    if (!all.isEmpty()) {
      all.stream().skip(1).forEach(all.get(0)::addSuppressed);
      throw all.get(0);
    }
  }
}
