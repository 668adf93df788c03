package dev.heddle.resourcemanager;

import java.util.ArrayDeque;
import java.util.Deque;

/** Commits at the next poll. No later process can read it, so it need keep nothing. */
final class MemoryLedger implements Ledger {
  private static final int BATCH = 256;

  private final Deque<Runnable> uncommitted = new ArrayDeque<>();

  @Override
  public void append(Fact fact, Runnable onCommitted) {
    uncommitted.add(onCommitted);
  }

  @Override
  public int poll() {
    int done = 0;
    for (; done < BATCH && !uncommitted.isEmpty(); done++) {
      uncommitted.remove().run();
    }
    return done;
  }
}
