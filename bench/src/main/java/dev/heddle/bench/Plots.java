package dev.heddle.bench;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** The plots in docs/benchmarks.md, drawn from a run's figures. */
final class Plots {
  private static final String CAPACITY = "heddleCapacityPerSecond";
  private static final String FAIR = "heddleFairPerSecond";
  private static final String PEERS_CAPACITY = "hadoopCapacityPerSecond";
  private static final String PEERS_FAIR = "hadoopFairPerSecond";

  private final Map<String, Double> figures;

  private Plots(Map<String, Double> figures) {
    this.figures = figures;
  }

  /** An SVG, if these are figures that have one. */
  static Optional<String> of(Map<String, Double> figures) {
    if (figures.containsKey("speedupL")) {
      return Optional.of(new Plots(figures).rates().svg());
    }
    return figures.containsKey("grantOverAeronRtt")
        ? Optional.of(new Plots(figures).latencies().svg())
        : Optional.empty();
  }

  private BarPlot rates() {
    BarPlot plot =
        new BarPlot("Allocations a second", "Heddle's slower policy", "Hadoop's faster scheduler");
    List<String> cases =
        figures.keySet().stream()
            .filter(name -> name.startsWith(CAPACITY))
            .map(name -> name.substring(CAPACITY.length()))
            .sorted(Comparator.comparing(name -> !figures.containsKey(PEERS_CAPACITY + name)))
            .toList();
    for (String name : cases) {
      String label = name.replaceAll("(?<=.)(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])", " ");
      double ours = Math.min(get(CAPACITY + name), get(FAIR + name));
      Double peer = figures.get(PEERS_CAPACITY + name);
      if (peer == null) {
        plot.add(label, ours);
      } else {
        plot.add(label, ours, Math.max(peer, figures.getOrDefault(PEERS_FAIR + name, 0.0)));
      }
    }
    return plot;
  }

  private BarPlot latencies() {
    BarPlot plot =
        new BarPlot(
            "Microseconds, at a tenth of the full load", "Ask to grant", "A bare Aeron round trip");
    for (int percent : List.of(50, 90, 99)) {
      plot.add(
          percent + "th percentile",
          get("grantMicrosP" + percent),
          get("aeronRttMicrosP" + percent));
    }
    return plot;
  }

  private double get(String name) {
    return Objects.requireNonNull(figures.get(name), name);
  }
}
