package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

/** Rows in arrival order. Deadlines of one length need no more than this. */
final class RowQueue {
  private final Links links;
  private int newest = NONE;
  private int oldest = NONE;

  private int size;

  RowQueue(Links links) {
    this.links = links;
  }

  int oldest() {
    return oldest;
  }

  int size() {
    return size;
  }

  void add(int row) {
    size++;
    newest = links.push(newest, row);
    if (oldest == NONE) {
      oldest = row;
    }
  }

  void remove(int row) {
    size--;
    if (row == oldest) {
      oldest = links.previous(row);
    }
    newest = links.remove(newest, row);
  }
}
