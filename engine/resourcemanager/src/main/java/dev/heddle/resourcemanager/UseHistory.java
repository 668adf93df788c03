package dev.heddle.resourcemanager;

import dev.heddle.protocol.internal.JsonObject;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;

/** The cluster's use over the last day, in less detail the further back one looks. Thread-safe. */
final class UseHistory {
  static final int POINTS = 300;

  private static final List<String> COLUMNS =
      List.of("time", "memory", "vcores", "running", "waiting", "grantsPerSecond");

  /** The means of runs of samples, each at the time of its last. */
  private static final class Tier {
    final String range;
    final long millisPerPoint;
    final Deque<double[]> points = new ArrayDeque<>();
    final double[] sums = new double[COLUMNS.size()];
    int samples;

    Tier(String range, int minutes) {
      this.range = range;
      millisPerPoint = minutes * 60_000L / POINTS;
    }

    void add(double[] sample, long samplePeriod) {
      Arrays.setAll(sums, column -> column == 0 ? sample[0] : sums[column] + sample[column]);
      if (++samples * samplePeriod >= millisPerPoint) {
        points.add(mean());
        samples = 0;
        Arrays.fill(sums, 0);
      }
      if (points.size() > POINTS) {
        points.remove();
      }
    }

    double[] mean() {
      double[] mean = sums.clone();
      Arrays.setAll(mean, column -> column == 0 ? sums[0] : sums[column] / samples);
      return mean;
    }
  }

  private final long samplePeriod;
  private final List<Tier> tiers =
      List.of(new Tier("10m", 10), new Tier("1h", 60), new Tier("24h", 24 * 60));

  UseHistory(long samplePeriodMillis) {
    samplePeriod = samplePeriodMillis;
  }

  /** Memory and vcores are the percentages allocated. */
  synchronized void add(
      long time, double memory, double vcores, long running, long waiting, double grantsPerSecond) {
    double[] sample = {
      (double) time, memory, vcores, (double) running, (double) waiting, grantsPerSecond
    };
    tiers.forEach(tier -> tier.add(sample, samplePeriod));
  }

  /** A list for each column, which ends with the run that is under way. */
  synchronized JsonObject write(String range) {
    Tier tier =
        tiers.stream()
            .filter(each -> each.range.equals(range))
            .findAny()
            .orElseThrow(() -> new IllegalArgumentException("the range must be 10m, 1h or 24h"));
    Deque<double[]> points = new ArrayDeque<>(tier.points);
    if (tier.samples > 0) {
      points.add(tier.mean());
    }
    JsonObject json = JsonObject.of("spanMs", tier.millisPerPoint * POINTS);
    for (int i = 0; i < COLUMNS.size(); i++) {
      int column = i;
      json.put(
          COLUMNS.get(column),
          points.stream().map(point -> Math.rint(point[column] * 10) / 10).toList());
    }
    return json;
  }
}
