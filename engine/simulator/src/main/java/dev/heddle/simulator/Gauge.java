package dev.heddle.simulator;

import java.util.Arrays;

/** A level over time, in constant memory: its buckets double in width as time goes on. */
final class Gauge {
  private static final int BUCKETS = 1024;

  /** The level summed over each bucket's milliseconds. Empty while it has only been 0. */
  private double[] areas = {};

  private long width = 1;
  private long level;
  private long since;
  private long peak;

  void add(long amount, long now) {
    if (now > since) {
      if (level != 0) {
        accumulate(now);
      }
      since = now;
    }
    level += amount;
    peak = Math.max(peak, level);
  }

  private void accumulate(long now) {
    if (areas.length == 0) {
      areas = new double[BUCKETS];
    }
    while (now > width * BUCKETS) {
      for (int i = 0; i < BUCKETS / 2; i++) {
        areas[i] = areas[2 * i] + areas[2 * i + 1];
      }
      Arrays.fill(areas, BUCKETS / 2, BUCKETS, 0);
      width *= 2;
    }
    for (long from = since; from < now; ) {
      int bucket = (int) (from / width);
      long to = Math.min(now, (bucket + 1) * width);
      areas[bucket] += (double) level * (double) (to - from);
      from = to;
    }
  }

  long peak() {
    return peak;
  }

  /** The level summed over time, up to its last change. */
  double area() {
    return Arrays.stream(areas).sum();
  }

  /** The mean level in each of so many equal parts of the time from 0 to the span. */
  double[] means(long spanMillis, int parts) {
    double[] means = new double[parts];
    double part = (double) Math.max(1, spanMillis) / parts;
    for (int bucket = 0; bucket < areas.length && bucket * width < spanMillis; bucket++) {
      double from = (double) (bucket * width);
      double to = (double) Math.min(spanMillis, (bucket + 1) * width);
      for (int i = (int) (from / part); i < parts && i * part < to; i++) {
        double overlap = Math.min(to, (i + 1) * part) - Math.max(from, i * part);
        means[i] += areas[bucket] * overlap / (to - from) / part;
      }
    }
    return means;
  }
}
