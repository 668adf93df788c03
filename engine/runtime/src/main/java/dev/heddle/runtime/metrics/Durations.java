package dev.heddle.runtime.metrics;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

/** A histogram of times that one thread writes, without garbage, and any thread reads. */
public final class Durations {
  /** The upper bounds, inclusive, in nanoseconds. One more bucket takes all the rest. */
  private final long[] bounds;

  private final AtomicLongArray counts;
  private final Counter nanos = new Counter();

  private Durations(long[] bounds) {
    this.bounds = bounds;
    counts = new AtomicLongArray(bounds.length + 1);
  }

  /** Takes the buckets' upper bounds, ascending. */
  public static Durations inMicros(long... bounds) {
    long[] scaled = new long[bounds.length];
    Arrays.setAll(scaled, i -> bounds[i] * 1_000);
    return new Durations(scaled);
  }

  /** Takes the buckets' upper bounds, ascending. */
  public static Durations inMillis(long... bounds) {
    long[] scaled = new long[bounds.length];
    Arrays.setAll(scaled, i -> bounds[i] * 1_000);
    return inMicros(scaled);
  }

  public void record(long elapsedNanos) {
    // Most times are short, so a scan beats a search.
    int bucket = 0;
    while (bucket < bounds.length && elapsedNanos > bounds[bucket]) {
      bucket++;
    }
    counts.setOpaque(bucket, counts.getPlain(bucket) + 1);
    nanos.add(elapsedNanos);
  }

  public long count() {
    return Arrays.stream(counts()).sum();
  }

  /** In seconds; the last is infinite. */
  double[] upperBounds() {
    return IntStream.rangeClosed(0, bounds.length)
        .mapToDouble(i -> i < bounds.length ? bounds[i] / 1e9 : Double.POSITIVE_INFINITY)
        .toArray();
  }

  /** Each bucket's own count. */
  long[] counts() {
    return IntStream.range(0, counts.length()).mapToLong(counts::getOpaque).toArray();
  }

  double seconds() {
    return nanos.get() / 1e9;
  }
}
