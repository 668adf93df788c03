package dev.heddle.nodemanager;

import dev.heddle.runtime.metrics.Counter;
import dev.heddle.runtime.metrics.Durations;
import dev.heddle.runtime.metrics.Ends;

/** What the node counts and times. The agent's thread writes, and any thread may read. */
final class NodeMeters {
  final Counter started = new Counter();
  final Ends completed = new Ends();
  final Counter registrations = new Counter();

  final Durations cycles =
      Durations.inMicros(25, 100, 250, 1_000, 2_500, 10_000, 25_000, 100_000, 1_000_000, 5_000_000);

  final Durations preparations =
      Durations.inMillis(1, 5, 25, 100, 250, 1_000, 2_500, 10_000, 30_000, 120_000, 600_000);

  private volatile long lastCycle = System.nanoTime();

  /** Takes {@link System#nanoTime} as the cycle began. */
  void endCycle(long began, int work) {
    lastCycle = began;
    if (work > 0) {
      cycles.record(System.nanoTime() - began);
    }
  }

  /** On any thread: a container that was accepted at that time has its files. */
  synchronized void prepared(long accepted) {
    preparations.record(System.nanoTime() - accepted);
  }

  /** An idle agent still goes round many times a second. */
  long nanosSinceCycle() {
    return System.nanoTime() - lastCycle;
  }
}
