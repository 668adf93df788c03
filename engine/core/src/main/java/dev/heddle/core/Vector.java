package dev.heddle.core;

import dev.heddle.spi.policy.Amounts;
import java.util.Arrays;

/**
 * An amount of each resource, as a policy may see it. Every grant changes several of these, so the
 * two resources that all clusters have are fields, which takes no loop and no second cache line.
 */
class Vector implements Amounts {
  /** The index of the first resource that is neither memory nor vcores. */
  static final int OTHERS = 2;

  private static final long[] NO_OTHERS = {};

  long memory;
  long vcores;
  private final long[] others;

  Vector(int types) {
    others = types == OTHERS ? NO_OTHERS : new long[types - OTHERS];
  }

  Vector(long[] amounts) {
    this(amounts.length);
    set(amounts);
  }

  /** Adds a multiple of a size to some amounts. */
  static void add(long[] amounts, long[] size, long times) {
    for (int type = 0; type < size.length; type++) {
      amounts[type] += times * size[type];
    }
  }

  final void add(long[] size, long times) {
    memory += times * size[MEMORY];
    vcores += times * size[VCORES];
    for (int type = OTHERS; type < size.length; type++) {
      others[type - OTHERS] += times * size[type];
    }
  }

  final void add(Vector other, long times) {
    memory += times * other.memory;
    vcores += times * other.vcores;
    for (int at = 0; at < others.length; at++) {
      others[at] += times * other.others[at];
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

  final boolean isWithin(long[] limit, int[] types) {
    for (int type : types) {
      if (get(type) > limit[type]) {
        return false;
      }
    }
    return true;
  }

  final void set(long[] amounts) {
    memory = amounts[MEMORY];
    vcores = amounts[VCORES];
    System.arraycopy(amounts, OTHERS, others, 0, others.length);
  }

  final long[] toArray() {
    long[] amounts = new long[size()];
    Arrays.setAll(amounts, this::get);
    return amounts;
  }

  @Override
  public final int size() {
    return OTHERS + others.length;
  }

  @Override
  public final long get(int resource) {
    return resource == MEMORY ? memory : resource == VCORES ? vcores : others[resource - OTHERS];
  }
}
