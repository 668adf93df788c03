package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

/**
 * Doubly linked lists through eight bytes of each row. The owner keeps the head, and the methods
 * return the new one. Neighbours are only written, so a neighbour out of cache stalls nothing.
 */
final class Links {
  private final RowTable table;
  private final int previous;
  private final int next;

  Links(RowTable table, int offset) {
    this.table = table;
    this.previous = offset;
    this.next = offset + Integer.BYTES;
  }

  int next(int row) {
    return table.getInt(row, next);
  }

  int previous(int row) {
    return table.getInt(row, previous);
  }

  int push(int head, int row) {
    table.putInt(row, previous, NONE);
    table.putInt(row, next, head);
    if (head != NONE) {
      table.putInt(head, previous, row);
    }
    return row;
  }

  int remove(int head, int row) {
    int before = previous(row);
    int after = next(row);
    if (after != NONE) {
      table.putInt(after, previous, before);
    }
    if (before == NONE) {
      return after;
    }
    table.putInt(before, next, after);
    return head;
  }
}
