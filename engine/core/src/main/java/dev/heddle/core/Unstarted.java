package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

import java.util.Arrays;

/**
 * The containers that have been granted and not started, oldest first. One that starts leaves a
 * hole in a ring, and touches no other's row.
 */
final class Unstarted {
  private final ContainerTable table;
  private final long expiry;
  private int[] ring = new int[16];
  private int head;
  private int tail;
  private int size;

  /** None expires before this. It is made exact only when it comes. */
  private long notBefore;

  Unstarted(ContainerTable table, long expiry) {
    this.table = table;
    this.expiry = expiry;
  }

  void add(int container) {
    if (size++ == 0) {
      head = tail;
      notBefore = deadlineOf(container);
    } else if (tail - head == ring.length) {
      makeRoom();
    }
    append(container);
  }

  void remove(int container) {
    ring[table.unstartedAt(container) & (ring.length - 1)] = NONE;
    size--;
  }

  long nextDeadline() {
    return size == 0 ? Timeouts.NEVER : notBefore;
  }

  /** One that has expired, or {@code NONE}. It stays until it is removed. */
  int expired(long now) {
    if (nextDeadline() > now) {
      return NONE;
    }
    skipHoles();
    notBefore = deadlineOf(at(head));
    return notBefore <= now ? at(head) : NONE;
  }

  private long deadlineOf(int container) {
    return Timeouts.after(table.grantedAt(container), expiry);
  }

  private int at(int position) {
    return ring[position & (ring.length - 1)];
  }

  private void append(int container) {
    ring[tail & (ring.length - 1)] = container;
    table.unstartedAt(container, tail++);
  }

  private void skipHoles() {
    while (at(head) == NONE) {
      head++;
    }
  }

  private void makeRoom() {
    skipHoles();
    if (tail - head <= ring.length - ring.length / 4) {
      return;
    }
    if (size > ring.length / 4) {
      // With two copies, every position finds its container under the wider mask.
      int length = ring.length;
      ring = Arrays.copyOf(ring, 2 * length);
      System.arraycopy(ring, 0, ring, length, length);
      return;
    }
    int end = tail;
    tail = head;
    for (int position = head; position != end; position++) {
      if (at(position) != NONE) {
        append(at(position));
      }
    }
  }
}
