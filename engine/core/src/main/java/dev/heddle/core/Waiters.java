package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The rows that are parked at one location. Each has its shape and leaf beside it, so most can be
 * passed over without a look at the row.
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

  int place(int position) {
    return (int) entries[position];
  }

  int shape(int position) {
    return (int) (entries[position] >> Integer.SIZE);
  }

  QueueShare leaf(int position) {
    return Objects.requireNonNull(leaves[position]);
  }

  /** Returns the row's position. */
  int add(int place, int shape, QueueShare leaf) {
    if (size == entries.length) {
      entries = Arrays.copyOf(entries, 2 * size);
      leaves = Arrays.copyOf(leaves, 2 * size);
    }
    entries[size] = (long) shape << Integer.SIZE | place;
    leaves[size] = leaf;
    shapes |= 1L << shape;
    return size++;
  }

  /** Returns the row that has taken the position, or {@code NONE}. */
  int remove(int position) {
    size--;
    entries[position] = entries[size];
    leaves[position] = leaves[size];
    leaves[size] = null;
    return position == size ? NONE : place(position);
  }
}
