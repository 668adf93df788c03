package dev.heddle.core;

import dev.heddle.spi.policy.Amounts;

/**
 * A partition's size. As {@link Amounts} it is the frozen copy that policies see, which follows the
 * real one only now and then, because every rank and ceiling must be asked for again when it does.
 */
final class Totals implements Amounts {
  private static final long MAX_STALE_MILLIS = 1_000;
  private static final int MAX_DRIFT_PERCENT = 1;

  final long[] capacity;

  /** What is free on the nodes that take containers. */
  final long[] available;

  private final long[] frozen;
  private final double[] reciprocals;
  private long refreezeAt = Timeouts.NEVER;

  Totals(int types) {
    capacity = new long[types];
    available = new long[types];
    frozen = new long[types];
    reciprocals = new double[types];
  }

  void capacityChanged(Timers timers) {
    refreezeAt = Math.min(refreezeAt, timers.after(MAX_STALE_MILLIS));
    for (int type = 0; type < frozen.length; type++) {
      if (Math.abs(capacity[type] - frozen[type]) > frozen[type] / 100 * MAX_DRIFT_PERCENT) {
        refreezeAt = timers.now();
      }
    }
  }

  long refreezeAt() {
    return refreezeAt;
  }

  void refreeze() {
    for (int type = 0; type < frozen.length; type++) {
      frozen[type] = capacity[type];
      reciprocals[type] = capacity[type] == 0 ? 0 : 1.0 / capacity[type];
    }
    refreezeAt = Timeouts.NEVER;
  }

  /** The largest fraction of the frozen total that these amounts are, among some resources. */
  double dominantShare(long[] amounts, int[] types) {
    double largest = 0;
    for (int type : types) {
      double share = amounts[type] * reciprocals[type];
      largest = share > largest ? share : largest;
    }
    return largest;
  }

  @Override
  public int size() {
    return frozen.length;
  }

  @Override
  public long get(int resource) {
    return frozen[resource];
  }
}
