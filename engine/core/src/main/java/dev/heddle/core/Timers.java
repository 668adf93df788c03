package dev.heddle.core;

import java.util.PriorityQueue;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The time, and deadlines that mostly move before they are reached. A heartbeat only writes when it
 * was heard; the timer finds that out when it fires, and sets itself again.
 */
final class Timers {
  /** A deadline. Its action returns the next one, or {@link Timeouts#NEVER}. */
  static final class Timer implements Comparable<Timer> {
    private final long sequence;
    private long deadline;
    private @Nullable LongSupplier action;

    private Timer(long sequence, long deadline, LongSupplier action) {
      this.sequence = sequence;
      this.deadline = deadline;
      this.action = action;
    }

    @Override
    public int compareTo(Timer other) {
      int byTime = Long.compare(deadline, other.deadline);
      return byTime != 0 ? byTime : Long.compare(sequence, other.sequence);
    }
  }

  private static final int MIN_SWEEP = 1024;

  private final PriorityQueue<Timer> pending = new PriorityQueue<>();
  private long now;
  private long started;

  /** The size at which cancelled timers are next swept out. */
  private int sweepAt = MIN_SWEEP;

  static void cancel(@Nullable Timer timer) {
    if (timer != null) {
      timer.action = null;
    }
  }

  long now() {
    return now;
  }

  long after(long delay) {
    return Timeouts.after(now, delay);
  }

  Timer start(long deadline, LongSupplier action) {
    Timer timer = new Timer(started++, deadline, action);
    if (deadline != Timeouts.NEVER) {
      pending.add(timer);
    }
    if (pending.size() > sweepAt) {
      pending.removeIf(each -> each.action == null);
      sweepAt = 2 * pending.size() + MIN_SWEEP;
    }
    return timer;
  }

  long nextDeadline() {
    Timer first = pending.peek();
    return first == null ? Timeouts.NEVER : first.deadline;
  }

  void advanceTo(long time) {
    now = Math.max(now, time);
    while (!pending.isEmpty() && nextDeadline() <= now) {
      Timer timer = pending.remove();
      if (timer.action != null) {
        timer.deadline = timer.action.getAsLong();
        if (timer.deadline != Timeouts.NEVER) {
          pending.add(timer);
        }
      }
    }
  }
}
