package dev.heddle.transport;

import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Counts discarded input, and logs it sparingly enough that a flood cannot fill a disk. */
@SuppressWarnings("EnumOrdinal")
final class Rejections {
  static final long LOG_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final AtomicLongArray counts = new AtomicLongArray(Rejection.values().length);
  private final long[] nextLogNanos = new long[counts.length()];

  Rejections() {
    Arrays.fill(nextLogNanos, System.nanoTime());
  }

  long count(Rejection cause) {
    return counts.get(cause.ordinal());
  }

  void add(Rejection cause, Object source, String detail) {
    long count = counts.incrementAndGet(cause.ordinal());
    long now = System.nanoTime();
    if (now - nextLogNanos[cause.ordinal()] >= 0) {
      nextLogNanos[cause.ordinal()] = now + LOG_INTERVAL_NANOS;
      // The logger is found late, so that a healthy ApplicationMaster never starts one.
      LoggerFactory.getLogger(Rejections.class)
          .atLevel(cause == Rejection.STALE_EPOCH ? Level.DEBUG : Level.WARN)
          .log("Discarded input from {}: {} ({}, {} so far)", source, detail, cause, count);
    }
  }
}
