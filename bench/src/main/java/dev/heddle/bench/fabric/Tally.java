package dev.heddle.bench.fabric;

import org.HdrHistogram.Histogram;

/** What the simulated nodes and masters have seen so far. */
final class Tally {
  /** From an ask's due time to each of its grants, in nanoseconds. */
  final Histogram grantNanos = new Histogram(3);

  long asked;
  long granted;
  long grantedOnRelayed;
  long started;
  long finished;
  long completed;
  long endsDelivered;

  // Each is a sum over containers, which is 0 when the two sides have named the same ones.
  long finishedLessCompleted;
  long finishedLessDelivered;

  static long fingerprint(int application, long container) {
    long mixed = (container ^ (long) application << 44) * 0x9E3779B97F4A7C15L;
    return mixed ^ mixed >>> 29;
  }

  /** The grants and completions that the ResourceManager has yet to send. */
  long owed() {
    return asked - granted + finished - completed;
  }

  /** Whether every ask has been granted, and every end has come full circle. */
  boolean isSettled() {
    return granted == asked
        && started == granted
        && completed == finished
        && endsDelivered == finished;
  }

  @Override
  public String toString() {
    return "%d asked, %d granted, %d started, %d finished, %d completed, %d ends delivered"
        .formatted(asked, granted, started, finished, completed, endsDelivered);
  }
}
