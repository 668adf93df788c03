package dev.heddle.mapreduce.job;

import dev.heddle.spi.PluginSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A job's settings as its plugins read them. The client reports those that none has read. */
public final class TrackedSettings implements PluginSettings {
  private final Map<String, String> values;
  private final Set<String> read = ConcurrentHashMap.newKeySet();

  public TrackedSettings(Map<String, String> values) {
    this.values = values;
  }

  @Override
  public Optional<String> get(String key) {
    return getUntrimmed(key).map(String::strip);
  }

  @Override
  public Optional<String> getUntrimmed(String key) {
    String value = values.get(key);
    if (value != null) {
      read.add(key);
    }
    return Optional.ofNullable(value);
  }

  @Override
  public List<String> keys(String prefix) {
    return values.keySet().stream().filter(key -> key.startsWith(prefix)).toList();
  }

  @Override
  public void warn(String key, String problem) {
    System.err.println(key + ": " + problem);
  }

  public List<String> keysRead() {
    return List.copyOf(read);
  }
}
