package dev.heddle.policies.capacity;

import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.policy.Policy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Settings from lines of {@code key=value}, whose keys may leave the policy's prefix out. */
final class Lines implements PluginSettings {
  final List<String> warnings = new ArrayList<>();
  private final Map<String, String> values = new HashMap<>();
  private final Set<String> read = new HashSet<>();

  /** A semicolon also ends a line. */
  Lines(String lines) {
    for (String line : lines.split("[\n;]", -1)) {
      String[] pair = line.strip().split("=", 2);
      if (pair.length == 2) {
        values.put((pair[0].matches("(yarn|heddle)\\..*") ? "" : Source.PREFIX) + pair[0], pair[1]);
      }
    }
  }

  static Policy policy(String lines) {
    return new CapacityProvider().create(new Lines(lines));
  }

  List<String> unread() {
    return values.keySet().stream().filter(key -> !read.contains(key)).toList();
  }

  @Override
  public Optional<String> get(String key) {
    return getUntrimmed(key).map(String::strip);
  }

  @Override
  public Optional<String> getUntrimmed(String key) {
    read.add(key);
    return Optional.ofNullable(values.get(key));
  }

  @Override
  public List<String> keys(String prefix) {
    return values.keySet().stream().filter(key -> key.startsWith(prefix)).toList();
  }

  @Override
  public void warn(String key, String problem) {
    warnings.add(key + ": " + problem);
  }
}
