package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

/** Rows in arrival order. Deadlines of one length need no more than this. */
final class RowQueue {
  private final Links links;
  private int newest = NONE;
  private int oldest = NONE;

  RowQueue(Links links) {
    this.links = links;
  }

  int oldest() {
    return oldest;
  }

  void add(int row) {
    newest = links.push(newest, row);
    if (oldest == NONE) {
      oldest = row;
    }
  }

  void remove(int row) {
    if (row == oldest) {
      oldest = links.previous(row);
    }
    newest = links.remove(newest, row);
  }
}
