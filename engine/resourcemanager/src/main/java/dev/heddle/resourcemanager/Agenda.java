package dev.heddle.resourcemanager;

import dev.heddle.core.Timeouts;
import java.util.PriorityQueue;

/** Work that the scheduler's thread has put off. It is never cancelled: it checks when it runs. */
final class Agenda {
  private record Item(long due, long order, Runnable action) {}

  private final PriorityQueue<Item> items =
      new PriorityQueue<>(
          (a, b) -> a.due != b.due ? Long.compare(a.due, b.due) : Long.compare(a.order, b.order));
  private final Clock clock;
  private long added;

  Agenda(Clock clock) {
    this.clock = clock;
  }

  /** Runs the action once the scheduler's present command has returned. */
  void soon(Runnable action) {
    after(0, action);
  }

  void after(long millis, Runnable action) {
    items.add(new Item(clock.now() + millis, added++, action));
  }

  long nextDeadline() {
    Item first = items.peek();
    return first == null ? Timeouts.NEVER : first.due;
  }

  int runDue(int limit) {
    int done = 0;
    for (; done < limit && nextDeadline() <= clock.now(); done++) {
      items.remove().action.run();
    }
    return done;
  }
}
