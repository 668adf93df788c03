package dev.heddle.core;

/** Counts the index cells, words and rows examined. Work is budgeted in these, never in time. */
final class Steps {
  private long count;

  void add(int steps) {
    count += steps;
  }

  long count() {
    return count;
  }
}
