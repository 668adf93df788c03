package dev.heddle.simulator;

import java.util.Arrays;
import org.agrona.collections.Long2LongCounterMap;

/** Millions of durations in little memory: each is kept to five significant digits. */
final class Durations {
  private static final long EXACT_BELOW = 100_000;

  private final Long2LongCounterMap counts = new Long2LongCounterMap(0);
  private long total;
  private long longest;

  // Both are made when first asked for, after the last addition.
  private long[] sorted = {};
  private long[] atMost = {};

  void add(long millis) {
    long unit = 1;
    while (millis / unit >= EXACT_BELOW) {
      unit *= 10;
    }
    counts.incrementAndGet(millis / unit * unit);
    total++;
    longest = Math.max(longest, millis);
  }

  long count() {
    return total;
  }

  long max() {
    return longest;
  }

  /** By nearest rank; 0 if there are none. */
  long percentile(int percent) {
    if (total == 0) {
      return 0;
    }
    sort();
    int found = Arrays.binarySearch(atMost, Math.max(1, (total * percent + 99) / 100));
    return sorted[found >= 0 ? found : -found - 1];
  }

  /** The share that are no longer than this. */
  double shareWithin(long millis) {
    sort();
    int found = Arrays.binarySearch(sorted, millis);
    int last = found >= 0 ? found : -found - 2;
    return last < 0 ? 0 : (double) atMost[last] / (double) total;
  }

  private void sort() {
    if (atMost.length > 0 && atMost[atMost.length - 1] == total) {
      return;
    }
    long[] keys = new long[counts.size()];
    int[] next = {0};
    counts.forEach((millis, count) -> keys[next[0]++] = millis);
    Arrays.sort(keys);
    sorted = keys;
    atMost = Arrays.stream(keys).map(counts::get).toArray();
    Arrays.parallelPrefix(atMost, Long::sum);
  }
}
