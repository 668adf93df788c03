package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

/** The nodes in the order in which they were last heard, so only the quietest need be watched. */
final class Silences {
  private final NodeTable table;
  private final Timeouts timeouts;
  private final RowQueue active;
  private final RowQueue suspect;

  Silences(NodeTable table, Timeouts timeouts) {
    this.table = table;
    this.timeouts = timeouts;
    this.active = new RowQueue(table.silenceLinks);
    this.suspect = new RowQueue(table.silenceLinks);
  }

  /** Call this after a node's state or time has changed, and {@link #remove} before. */
  void add(int node) {
    (table.state(node) == NodeTable.ACTIVE ? active : suspect).add(node);
  }

  void remove(int node) {
    (table.state(node) == NodeTable.ACTIVE ? active : suspect).remove(node);
  }

  long nextDeadline() {
    return Math.min(
        deadline(active, timeouts.nodeSuspect()), deadline(suspect, timeouts.nodeExpiry()));
  }

  /** A node that has been silent for too long to keep its state, or {@code NONE}. */
  int overdue(long now) {
    if (deadline(suspect, timeouts.nodeExpiry()) <= now) {
      return suspect.oldest();
    }
    return deadline(active, timeouts.nodeSuspect()) <= now ? active.oldest() : NONE;
  }

  private long deadline(RowQueue queue, long timeout) {
    int node = queue.oldest();
    return node == NONE ? Timeouts.NEVER : Timeouts.after(table.lastHeard(node), timeout);
  }
}
