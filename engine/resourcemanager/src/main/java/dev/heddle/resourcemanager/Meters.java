package dev.heddle.resourcemanager;

import dev.heddle.runtime.metrics.Counter;
import dev.heddle.runtime.metrics.Durations;
import dev.heddle.runtime.metrics.Ends;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** What the scheduler's thread counts and times. It alone writes, and any thread may read. */
final class Meters {
  /** Reading the clock costs more than all else here, so busy masters' asks are sampled. */
  static final int TIMED_ASKS_PER_SECOND = 1000;

  private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

  final Counter asks = new Counter();
  final Counter granted = new Counter();
  final Counter started = new Counter();
  final Ends completed = new Ends();
  final Counter heartbeats = new Counter();
  final Counter nodesSuspected = new Counter();
  final Counter nodesExpired = new Counter();

  /** How often something had to wait because a peer's link was full. */
  final Counter linksFull = new Counter();

  final Counter linksCutOff = new Counter();

  final Durations cycles =
      Durations.inMicros(
          5, 10, 25, 50, 100, 250, 500, 1_000, 2_500, 5_000, 10_000, 25_000, 100_000, 250_000,
          1_000_000, 5_000_000);

  /** From an ask to its first grant, if that came before the scheduler was next at rest. */
  final Durations promptGrants =
      Durations.inMicros(
          5, 7, 10, 15, 20, 25, 30, 40, 50, 60, 70, 80, 90, 100, 125, 150, 200, 300, 500, 750,
          1_000, 2_000, 5_000, 10_000, 25_000, 100_000, 1_000_000);

  /** The same for the asks that had to wait, as for room, or for their master's next call. */
  final Durations lateGrants =
      Durations.inMillis(
          1, 10, 100, 250, 500, 1_000, 2_500, 5_000, 15_000, 60_000, 300_000, 900_000, 3_600_000);

  private final AtomicLong lastCycle = new AtomicLong(System.nanoTime());
  private volatile boolean recovering;
  private long rests;
  private long secondBegan = System.nanoTime();
  private long asksBeforeSecond;
  private long stride = 1;
  private long untilTimed;

  /** Counts an ask, and says whether to time it. */
  boolean countAsk() {
    asks.increment();
    if (--untilTimed > 0) {
      return false;
    }
    untilTimed = stride;
    return true;
  }

  /** How many cycles have ended with nothing more to grant. */
  long rests() {
    return rests;
  }

  /**
   * Call this after each cycle's grants have been encoded.
   *
   * @param began by {@link System#nanoTime}
   */
  void endCycle(long began, int work, boolean atRest) {
    lastCycle.setOpaque(began);
    rests += atRest ? 1 : 0;
    if (work > 0) {
      cycles.record(System.nanoTime() - began);
    }
    if (began - secondBegan >= SECOND) {
      stride = Math.max(1, (asks.get() - asksBeforeSecond) / TIMED_ASKS_PER_SECOND);
      untilTimed = Math.min(untilTimed, stride);
      asksBeforeSecond = asks.get();
      secondBegan = began;
    }
  }

  void setRecovering(boolean now) {
    if (recovering != now) {
      recovering = now;
    }
  }

  /** Whether grants are held back until more nodes have returned. */
  boolean isRecovering() {
    return recovering;
  }

  /** An idle scheduler still goes round many times a second. */
  long nanosSinceCycle() {
    return System.nanoTime() - lastCycle.getOpaque();
  }
}
