package dev.heddle.policies.capacity;

import dev.heddle.policies.Units;
import dev.heddle.policies.Values;
import dev.heddle.spi.InvalidSettingException;
import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.policy.Amounts;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A capacity as it is written: {@code 25}, {@code 2w} or {@code [memory=4Gi,vcores=50%]}.
 *
 * @param named by resource, for those that a list names
 * @param rest for every other resource
 */
record Capacity(String key, String text, Map<Integer, Part> named, Part rest) {
  enum Kind {
    ABSOLUTE,
    PERCENT,
    WEIGHT
  }

  record Part(Kind kind, double value) {}

  static final Part NOTHING = new Part(Kind.PERCENT, 0);
  static final Part EVERYTHING = new Part(Kind.PERCENT, 100);
  static final Part ONE_WEIGHT = new Part(Kind.WEIGHT, 1);

  private static final long MOST_WEIGHT = 1_000_000_000;
  private static final Pattern ENTRY =
      Pattern.compile("([^=\\s]++)\\s*+=\\s*+([0-9.]++)\\s*+([A-Za-z%]*+)");

  static Capacity guarantee(Keys keys, String property, Part otherwise) {
    return read(keys, property, otherwise, false);
  }

  static Capacity maximum(Keys keys, String property) {
    return read(keys, property, EVERYTHING, true);
  }

  private static Capacity read(Keys keys, String property, Part otherwise, boolean isMaximum) {
    String key = keys.key(property);
    String text = keys.text(property);
    Capacity unset = new Capacity(key, Dial.format(otherwise.value), Map.of(), otherwise);
    if (text.isEmpty() || (isMaximum && text.matches("-1(\\.0*)?"))) {
      return unset;
    }
    Source source = keys.source();
    Capacity capacity =
        source.attempt(
            () ->
                text.startsWith("[")
                    ? new Capacity(
                        key, text, list(source, key, text, false), isMaximum ? EVERYTHING : NOTHING)
                    : new Capacity(key, text, Map.of(), single(key, text)),
            unset);
    if (isMaximum && capacity.uses(Kind.WEIGHT)) {
      source.refuse(key, "a maximum is a percentage or a list of amounts, not a weight");
      return unset;
    }
    return capacity;
  }

  private static Part single(String key, String text) {
    String number = text.replaceFirst("\\s?[w%]$", "");
    return text.endsWith("w")
        ? new Part(Kind.WEIGHT, Values.number(key, number, 0, MOST_WEIGHT))
        : new Part(Kind.PERCENT, Values.number(key, number, 0, 100));
  }

  /**
   * Reads {@code name=amount} pairs, with or without brackets round them.
   *
   * @param binaryMemory whether memory's {@code G} means {@code Gi}, as in a container's size
   */
  static Map<Integer, Part> list(Source source, String key, String text, boolean binaryMemory) {
    boolean bracketed = text.startsWith("[") && text.endsWith("]");
    Map<Integer, Part> parts = new HashMap<>();
    for (String item : (bracketed ? text.substring(1, text.length() - 1) : text).split(",", -1)) {
      Matcher entry = ENTRY.matcher(item.strip());
      if (!entry.matches() || item.startsWith("[")) {
        throw new InvalidSettingException(
            key, Values.quote(text) + " is not a list such as [memory=4096,vcores=2]");
      }
      int resource = indexOf(source, entry.group(1));
      String unit = entry.group(3);
      if (resource < 0) {
        source.warn(key, entry.group(1) + " is not in yarn.resource-types, and has no effect");
      } else if (unit.equals("%") || unit.equals("w")) {
        parts.put(resource, single(key, entry.group(2) + unit));
      } else {
        if (binaryMemory && resource == Amounts.MEMORY && unit.matches("(?i)[mgt]b?")) {
          unit = unit.substring(0, 1).toUpperCase(Locale.ROOT) + "i";
        }
        OptionalDouble amount =
            Units.convert(
                Values.number(key, entry.group(2), 0, Long.MAX_VALUE),
                unit,
                source.resources.get(resource).units());
        if (amount.isEmpty()) {
          throw new InvalidSettingException(
              key, Values.quote(unit) + " is not a unit such as Mi, Gi or G");
        }
        parts.put(resource, new Part(Kind.ABSOLUTE, Math.floor(amount.getAsDouble())));
      }
    }
    return parts;
  }

  private static int indexOf(Source source, String name) {
    return name.equals("memory")
        ? Amounts.MEMORY
        : source.resources.stream().map(PluginSettings.Resource::name).toList().indexOf(name);
  }

  Part of(int resource) {
    return named.getOrDefault(resource, rest);
  }

  boolean uses(Kind kind) {
    return named.isEmpty()
        ? rest.kind == kind
        : named.values().stream().anyMatch(part -> part.kind == kind);
  }

  /** As a maximum: how much of a resource this allows below a parent's maximum. */
  double below(double parentMaximum, int resource) {
    Part part = of(resource);
    return part.kind == Kind.ABSOLUTE
        ? Math.min(part.value, parentMaximum)
        : parentMaximum * part.value / 100;
  }

  /**
   * Divides a parent's guarantee. Amounts come first, percentages are of what they leave, and
   * weights share the remainder. Claims on more than there is are scaled down alike.
   */
  static double[] divide(double whole, List<Capacity> siblings, int resource) {
    double[] amounts = new double[siblings.size()];
    double left = whole;
    for (Kind kind : Kind.values()) {
      double sum = sum(siblings, resource, kind);
      if (sum > 0) {
        double each =
            switch (kind) {
              case ABSOLUTE -> Math.min(1, left / sum);
              case PERCENT -> left / Math.max(100, sum);
              case WEIGHT -> left / sum;
            };
        for (int i = 0; i < amounts.length; i++) {
          Part part = siblings.get(i).of(resource);
          amounts[i] += part.kind == kind ? part.value * each : 0;
        }
        left = Math.max(0, left - sum * each);
      }
    }
    return amounts;
  }

  static double sum(List<Capacity> siblings, int resource, Kind kind) {
    return siblings.stream()
        .map(capacity -> capacity.of(resource))
        .filter(part -> part.kind == kind)
        .mapToDouble(Part::value)
        .sum();
  }
}
