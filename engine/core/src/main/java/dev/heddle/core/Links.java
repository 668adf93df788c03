package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

/**
 * Doubly linked lists through eight bytes of each row. The owner keeps the head, and the methods
 * return the new one. Neighbours are only written, so a neighbour out of cache stalls nothing.
 * Where there is no neighbour the row itself takes the write, which spares a branch that no
 * processor could predict.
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
    table.putInt(ifNone(head, row, head), previous, row);
    table.putInt(row, previous, NONE);
    table.putInt(row, next, head);
    return row;
  }

  /** The row's own links mean nothing afterwards. */
  int remove(int head, int row) {
    int before = previous(row);
    int after = next(row);
    table.putInt(ifNone(after, row, after), previous, before);
    table.putInt(ifNone(before, row, before), next, after);
    return ifNone(before, after, head);
  }

  private static int ifNone(int row, int then, int otherwise) {
    return otherwise ^ ((otherwise ^ then) & (row >> 31));
  }
}
