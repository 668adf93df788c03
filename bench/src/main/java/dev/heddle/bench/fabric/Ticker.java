package dev.heddle.bench.fabric;

/**
 * Says when each of an even series of events is due, whatever became of those before it. The thread
 * that asks can sleep only in whole milliseconds.
 */
final class Ticker {
  private double periodNanos = Double.POSITIVE_INFINITY;
  private long originNanos;
  private long taken;
  private long wokeNanos = System.nanoTime();

  void setRate(double perSecond, long nowNanos) {
    periodNanos = 1e9 / perSecond;
    originNanos = nowNanos;
    taken = 0;
  }

  boolean isDue(long nowNanos) {
    return nowNanos - originNanos >= (taken + 1) * periodNanos;
  }

  /** The thread has slept with nothing overdue. */
  void woke(long nowNanos) {
    wokeNanos = nowNanos;
  }

  /**
   * Takes the event that is due, and returns the time from which its latency counts. That includes
   * any wait for a busy thread or a full link, but not what the timer overslept.
   */
  long take() {
    long due = originNanos + (long) (++taken * periodNanos);
    return due - wokeNanos > 0 ? due : wokeNanos;
  }
}
