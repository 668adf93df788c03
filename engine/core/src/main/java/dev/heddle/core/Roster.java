package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

import java.util.Arrays;

/**
 * One application's containers, earlier attempts' included until they are gone. One that ends keeps
 * its position until its master has heard, so that positions are freed many at a time, while they
 * are in the cache. Until then the row there is no longer that container's.
 */
final class Roster {
  /** A container's row; or, where there is none, {@code -2} less the next such position. */
  private int[] rows = new int[4];

  private int extent;
  private int firstFree = NONE;
  private int size;

  /** How many of them have not ended. */
  int size() {
    return size;
  }

  /** Returns the position that it takes. */
  int add(int container) {
    int position = firstFree;
    if (position != NONE) {
      firstFree = -2 - rows[position];
    } else {
      position = extent++;
      if (position == rows.length) {
        rows = Arrays.copyOf(rows, 2 * position);
      }
    }
    rows[position] = container;
    size++;
    return position;
  }

  void countDeparture() {
    size--;
  }

  void free(int position) {
    rows[position] = -2 - firstFree;
    firstFree = position;
  }

  int extent() {
    return extent;
  }

  /** A row, or a negative number. */
  int get(int position) {
    return rows[position];
  }
}
