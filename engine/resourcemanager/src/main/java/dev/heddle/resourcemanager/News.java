package dev.heddle.resourcemanager;

import dev.heddle.core.Scheduler;
import java.util.function.IntConsumer;
import org.agrona.collections.IntArrayQueue;
import org.agrona.collections.IntHashSet;

/**
 * Decides when masters hear the scheduler's notices. Turning to a master costs more than a
 * completion does, so in a busy cluster completions gather until their master's turn.
 */
final class News {
  static final int TURNS_PER_MILLI = 15;

  private final Scheduler scheduler;
  private final IntConsumer tell;
  private final Allowance turns = new Allowance(TURNS_PER_MILLI);
  private final IntArrayQueue waiting = new IntArrayQueue(Scheduler.NONE);
  private final IntHashSet queued = new IntHashSet();

  /**
   * @param tell takes the number of an application, which may have ended
   */
  News(Scheduler scheduler, IntConsumer tell) {
    this.scheduler = scheduler;
    this.tell = tell;
  }

  /** Returns how many masters it told. */
  int send(long now) {
    int told = 0;
    for (int number; (number = scheduler.pollApplicationWithNews()) != Scheduler.NONE; ) {
      if (!scheduler.hasOnlyEnds(number)) {
        tell.accept(number);
        told++;
      } else if (queued.add(number)) {
        waiting.addInt(number);
      }
    }
    for (; !waiting.isEmpty() && turns.take(now); told++) {
      int number = waiting.pollInt();
      queued.remove(number);
      scheduler.expectDrain(number);
      tell.accept(number);
    }
    return told;
  }

  /** When it must next be called, if nothing else happens. */
  long nextDeadline(long now) {
    return waiting.isEmpty() ? Long.MAX_VALUE : now + 1;
  }
}
