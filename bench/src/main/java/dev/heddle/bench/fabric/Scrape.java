package dev.heddle.bench.fabric;

import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** One reading of a daemon's metrics. */
final class Scrape {
  private final Map<String, Double> samples = new HashMap<>();

  Scrape(String text) {
    for (String line : text.lines().toList()) {
      int gap = line.lastIndexOf(' ');
      if (!line.startsWith("#") && gap > 0) {
        samples.put(line.substring(0, gap), number(line.substring(gap + 1)));
      }
    }
  }

  /** The sum of the samples whose names and labels start so. There must be one. */
  double sum(String start) {
    return samples.entrySet().stream()
        .filter(sample -> sample.getKey().startsWith(start))
        .map(Map.Entry::getValue)
        .reduce(Double::sum)
        .orElseThrow(() -> new IllegalStateException("there is no metric " + start));
  }

  double since(Scrape earlier, String start) {
    return sum(start) - earlier.sum(start);
  }

  /** The bound of the bucket in which that quantile of the values since then lies. */
  double quantileSince(Scrape earlier, String histogram, double quantile) {
    String start = histogram + "_bucket{le=\"";
    Map<Double, Double> counts = new TreeMap<>();
    samples.forEach(
        (name, count) -> {
          if (name.startsWith(start)) {
            double bound = number(name.substring(start.length(), name.lastIndexOf('"')));
            counts.put(bound, count - earlier.sum(name));
          }
        });
    double all = since(earlier, histogram + "_count");
    return counts.entrySet().stream()
        .filter(bucket -> all > 0 && bucket.getValue() >= quantile * all)
        .map(Map.Entry::getKey)
        .filter(Double::isFinite)
        .findFirst()
        .orElseThrow(() -> new IllegalStateException(histogram + " is empty, or off its scale"));
  }

  private static double number(String text) {
    return Double.parseDouble(text.replace("Inf", "Infinity"));
  }
}
