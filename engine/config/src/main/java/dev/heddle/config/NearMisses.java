package dev.heddle.config;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Finds the keys that were probably meant where a key has no effect. */
final class NearMisses {
  private static final int MOST_EXAMINED = 500;
  private static final int LONGEST_KEY = 500;
  private static final int MOST_EDITS = 2;
  private static final int FAR = Integer.MAX_VALUE;

  /** Hadoop's keys that are often mistyped, whether or not Heddle honours them. */
  private static final List<String> OFTEN_MISTYPED =
      List.of(
          "yarn.log-aggregation-enable",
          "yarn.nodemanager.aux-services",
          "yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage",
          "yarn.nodemanager.disk-health-checker.min-free-space-per-disk-mb",
          "yarn.nodemanager.pmem-check-enabled",
          "yarn.nodemanager.vmem-check-enabled",
          "yarn.nodemanager.vmem-pmem-ratio");

  private NearMisses() {}

  static List<String> among(List<String> ignored, Config config) {
    Set<String> known = new TreeSet<>(config.sought);
    known.addAll(config.keys());
    ignored.forEach(known::remove);
    known.addAll(OFTEN_MISTYPED);
    Map<String, String> plainForms = new LinkedHashMap<>();
    known.forEach(key -> plainForms.put(key, plain(key)));
    List<String> warnings = new ArrayList<>();
    ignored.stream()
        .filter(key -> !known.contains(key) && key.length() <= LONGEST_KEY)
        .filter(key -> !IgnoredKeys.isOtherComponents(key))
        .limit(MOST_EXAMINED)
        .forEach(
            key ->
                nearest(key, plainForms)
                    .ifPresent(
                        meant ->
                            warnings.add(
                                config.where(key)
                                    + key
                                    + " is not a known key; did you mean "
                                    + meant
                                    + "?")));
    return warnings;
  }

  private static Optional<String> nearest(String typed, Map<String, String> plainForms) {
    String plainTyped = plain(typed);
    String best = null;
    int least = FAR;
    for (Map.Entry<String, String> known : plainForms.entrySet()) {
      int distance = edits(plainTyped, known.getValue());
      if (distance == FAR && lacksOnlyWords(typed, known.getKey())) {
        distance = MOST_EDITS + 1;
      }
      if (distance < least) {
        least = distance;
        best = known.getKey();
      }
    }
    return Optional.ofNullable(best);
  }

  /** People confuse capitals, and dots with dashes and underscores. */
  private static String plain(String key) {
    return key.toLowerCase(Locale.ROOT).replace('_', '.').replace('-', '.');
  }

  /** The number of slips within one word or so. In a short word, a slip makes another word. */
  private static int edits(String typed, String known) {
    if (Math.abs(typed.length() - known.length()) > MOST_EDITS) {
      return FAR;
    }
    int shorter = Math.min(typed.length(), known.length());
    int start = 0;
    while (start < shorter && typed.charAt(start) == known.charAt(start)) {
      start++;
    }
    int tail = 0;
    while (tail < shorter - start
        && typed.charAt(typed.length() - 1 - tail) == known.charAt(known.length() - 1 - tail)) {
      tail++;
    }
    int edits = Math.max(typed.length(), known.length()) - start - tail;
    int wordEnd = known.indexOf('.', start);
    int word = (wordEnd < 0 ? known.length() : wordEnd) - known.lastIndexOf('.', start - 1) - 1;
    boolean replaced = edits > 0 && typed.length() == known.length();
    return edits > MOST_EDITS || (replaced && word < 5) ? FAR : edits;
  }

  /** Whether the typed key is the known one with a word or two left out of its last part. */
  private static boolean lacksOnlyWords(String typed, String known) {
    int last = typed.lastIndexOf('.') + 1;
    if (known.length() <= typed.length() || !known.regionMatches(0, typed, 0, last)) {
      return false;
    }
    List<String> some = List.of(typed.substring(last).split("-", -1));
    List<String> all = List.of(known.substring(last).split("-", -1));
    return some.size() >= 2 && all.size() - some.size() <= some.size() / 2 && all.containsAll(some);
  }
}
