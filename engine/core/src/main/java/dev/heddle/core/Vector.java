package dev.heddle.core;

import dev.heddle.spi.policy.Amounts;

/** An array of amounts, as a policy may see it. */
class Vector implements Amounts {
  final long[] amounts;

  Vector(long[] amounts) {
    this.amounts = amounts;
  }

  /** Adds a multiple of a size to some amounts. */
  static void add(long[] amounts, long[] size, long times) {
    for (int type = 0; type < size.length; type++) {
      amounts[type] += times * size[type];
    }
  }

  static long[] sum(long[] amounts, long[] size, long times) {
    long[] sum = amounts.clone();
    add(sum, size, times);
    return sum;
  }

  /** The first of these resources in which the amounts pass the limit, or {@code NONE}. */
  static int firstExcess(long[] amounts, long[] limit, int[] types) {
    for (int type : types) {
      if (amounts[type] > limit[type]) {
        return type;
      }
    }
    return RowTable.NONE;
  }

  static boolean within(long[] amounts, long[] limit, int[] types) {
    return firstExcess(amounts, limit, types) == RowTable.NONE;
  }

  @Override
  public final int size() {
    return amounts.length;
  }

  @Override
  public final long get(int resource) {
    return amounts[resource];
  }
}
