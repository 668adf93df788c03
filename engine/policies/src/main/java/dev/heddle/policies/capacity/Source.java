package dev.heddle.policies.capacity;

import dev.heddle.spi.InvalidSettingException;
import dev.heddle.spi.PluginSettings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The settings, and the mistakes found in them so far. Reading goes on past a mistake. */
final class Source {
  static final String PREFIX = "yarn.scheduler.capacity.";
  private static final int MOST_MISTAKES = 100;

  final PluginSettings settings;
  final List<PluginSettings.Resource> resources;

  /** Whether the operator has brought a configuration, and so expects Hadoop's defaults. */
  final boolean configured;

  private final NavigableSet<String> keys;
  private final Map<String, InvalidSettingException> mistakes = new LinkedHashMap<>();
  private boolean loading = true;

  Source(PluginSettings settings) {
    this.settings = settings;
    resources = settings.resources();
    keys = new TreeSet<>(settings.keys(PREFIX));
    configured = !keys.isEmpty() || settings.file("capacity-scheduler.xml").isPresent();
  }

  /** The keys that are about no one queue. */
  Keys global() {
    return new Keys(this, List.of(PREFIX));
  }

  boolean has(String key) {
    return keys.contains(key);
  }

  /** What follows the prefix in each key that starts with it. */
  Stream<String> after(String prefix) {
    return keys.subSet(prefix, prefix + Character.MAX_VALUE).stream()
        .map(key -> key.substring(prefix.length()));
  }

  <T> T attempt(Supplier<T> reading, T otherwise) {
    try {
      return reading.get();
    } catch (InvalidSettingException e) {
      note(e);
      return otherwise;
    }
  }

  void refuse(String key, String problem) {
    note(new InvalidSettingException(key, problem));
  }

  private void note(InvalidSettingException mistake) {
    if (mistakes.size() < MOST_MISTAKES) {
      mistakes.putIfAbsent(mistake.toString(), mistake);
    }
  }

  boolean isWrong(String key) {
    return mistakes.values().stream().anyMatch(mistake -> mistake.key().equals(key));
  }

  void warn(String key, String problem) {
    if (loading) {
      settings.warn(key, problem);
    }
  }

  void finishLoading() {
    loading = false;
    throwMistakes();
  }

  /** Throws the mistakes found since the last call, if there are any. */
  void throwMistakes() {
    List<InvalidSettingException> found = List.copyOf(mistakes.values());
    mistakes.clear();
    if (!found.isEmpty()) {
      found.stream().skip(1).forEach(found.get(0)::addSuppressed);
      throw found.get(0);
    }
  }
}
