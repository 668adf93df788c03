package dev.heddle.core;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The rows that are parked at one location, or the asks that are parked. Each has its shape and
 * leaf beside it, so most can be passed over without a look at the row. A waiter is a place, or the
 * complement of an ask.
 */
final class Waiters {
  /** Bit {@code shape % 64} is set for each of them, and perhaps for some that have left. */
  long shapes;

  /** Where the next weighing starts. */
  int cursor;

  private long[] entries = new long[4];
  private @Nullable QueueShare[] leaves = new QueueShare[4];
  private int size;

  int size() {
    return size;
  }

  int get(int position) {
    return (int) entries[position];
  }

  int shape(int position) {
    return (int) (entries[position] >> Integer.SIZE);
  }

  QueueShare leaf(int position) {
    return Objects.requireNonNull(leaves[position]);
  }

  /** Returns its position. */
  int add(int waiter, int shape, QueueShare leaf) {
    if (size == entries.length) {
      entries = Arrays.copyOf(entries, 2 * size);
      leaves = Arrays.copyOf(leaves, 2 * size);
    }
    entries[size] = (long) shape << Integer.SIZE | Integer.toUnsignedLong(waiter);
    leaves[size] = leaf;
    shapes |= 1L << shape;
    return size++;
  }

  /** Returns the waiter that has taken the position, which is the same one if it was the last. */
  int remove(int position) {
    size--;
    entries[position] = entries[size];
    leaves[position] = leaves[size];
    leaves[size] = null;
    return get(position);
  }
}
