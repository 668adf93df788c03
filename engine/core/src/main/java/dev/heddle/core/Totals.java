package dev.heddle.core;

/**
 * A partition's size. As a {@link Vector} it is the frozen copy that policies see, which follows
 * the real one only now and then, because every rank and ceiling must be asked for again when it
 * does.
 */
final class Totals extends Vector {
  private static final long MAX_STALE_MILLIS = 1_000;
  private static final int MAX_DRIFT_PERCENT = 1;

  final long[] capacity;

  /** What is free on the nodes that take containers. */
  final Vector available;

  private final int[] counted;

  /** Zero for a resource that does not count, or that there is none of. */
  private final double[] reciprocals;

  private long refreezeAt = Timeouts.NEVER;

  Totals(int types, int[] counted) {
    super(types);
    this.counted = counted;
    capacity = new long[types];
    available = new Vector(types);
    reciprocals = new double[types];
  }

  void capacityChanged(Timers timers) {
    refreezeAt = Math.min(refreezeAt, timers.after(MAX_STALE_MILLIS));
    for (int type = 0; type < capacity.length; type++) {
      if (Math.abs(capacity[type] - get(type)) > get(type) / 100 * MAX_DRIFT_PERCENT) {
        refreezeAt = timers.now();
      }
    }
  }

  long refreezeAt() {
    return refreezeAt;
  }

  void refreeze() {
    set(capacity);
    for (int type : counted) {
      reciprocals[type] = capacity[type] == 0 ? 0 : 1.0 / capacity[type];
    }
    refreezeAt = Timeouts.NEVER;
  }

  /** The largest fraction of the frozen total that these amounts are, among counted resources. */
  double dominantShare(Vector amounts) {
    double largest = amounts.memory * reciprocals[MEMORY];
    double share = amounts.vcores * reciprocals[VCORES];
    largest = share > largest ? share : largest;
    for (int type = OTHERS; type < reciprocals.length; type++) {
      share = amounts.get(type) * reciprocals[type];
      largest = share > largest ? share : largest;
    }
    return largest;
  }
}
