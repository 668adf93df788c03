package dev.heddle.policies.capacity;

import dev.heddle.policies.AccessList;
import dev.heddle.policies.Values;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;

/**
 * One queue's keys. A wrong value is noted in the source and read as if it were not set.
 *
 * @param prefixes where to look, in order: the queue's own prefix, then those of its templates
 */
record Keys(Source source, List<String> prefixes) {
  /** The key that sets a property, or else the one that would. */
  String key(String property) {
    for (String prefix : prefixes) {
      if (source.has(prefix + property)) {
        return prefix + property;
      }
    }
    return prefixes.get(0) + property;
  }

  boolean has(String property) {
    return source.has(key(property));
  }

  /** Empty if it is not set. */
  String text(String property) {
    return source.settings.get(key(property)).orElse("");
  }

  List<String> list(String property) {
    return Arrays.stream(text(property).split("[,\n]"))
        .map(String::strip)
        .filter(item -> !item.isEmpty())
        .distinct()
        .toList();
  }

  boolean flag(String property, boolean otherwise) {
    return source.attempt(() -> Values.flag(source.settings, key(property), otherwise), otherwise);
  }

  Dial number(String property, long lowest, long highest, double otherwise) {
    return number(property, lowest, highest, new Dial(key(property), otherwise));
  }

  Dial number(String property, long lowest, long highest, Dial otherwise) {
    String key = key(property);
    OptionalDouble value =
        source.attempt(
            () -> Values.number(source.settings, key, lowest, highest), OptionalDouble.empty());
    return value.isPresent() ? new Dial(key, value.getAsDouble()) : otherwise;
  }

  /** A whole number, or -1 for none. */
  Dial count(String property, double otherwise) {
    return number(property, -1, Integer.MAX_VALUE, otherwise);
  }

  AccessList accessList(String property, AccessList otherwise) {
    return source.settings.getUntrimmed(key(property)).map(AccessList::parse).orElse(otherwise);
  }

  /** Each name for which {@code <before><name><after>} is set. */
  List<String> namesBetween(String before, String after) {
    return prefixes.stream()
        .flatMap(prefix -> source.after(prefix + before))
        .filter(rest -> rest.endsWith(after) && rest.length() > after.length())
        .map(rest -> rest.substring(0, rest.length() - after.length()))
        .distinct()
        .toList();
  }

  void refuse(String property, String problem) {
    source.refuse(key(property), problem);
  }

  void warn(String property, String problem) {
    source.warn(key(property), problem);
  }
}
