package dev.heddle.client;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** The end of a wait, which may be of any length. */
final class Deadline {
  private final long start = System.nanoTime();
  private final long nanos;

  Deadline(Duration timeout) {
    nanos = Math.max(0, TimeUnit.NANOSECONDS.convert(timeout));
  }

  boolean hasPassed() {
    return System.nanoTime() - start >= nanos;
  }

  /** At least 1, since {@link Object#wait(long)} takes 0 to mean for ever. */
  long millisLeft() {
    return Math.max(1, TimeUnit.NANOSECONDS.toMillis(nanos - (System.nanoTime() - start)));
  }
}
