package dev.heddle.resourcemanager;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * The scheduler's time, which moves once a cycle. It leaves out the time for which the
 * ResourceManager itself was paused: no one could be heard then, so no one has been silent.
 */
final class Clock {
  private final LongSupplier nanoTime;
  private final long longestStep;
  private long lastReading;
  private long elapsed;
  private long wall = System.currentTimeMillis();

  Clock(LongSupplier nanoTime, long nodeHeartbeatMillis) {
    this.nanoTime = nanoTime;
    // An idle cycle takes up to 20 ms, so a shorter step would slow the clock with no pause.
    longestStep =
        TimeUnit.MILLISECONDS.toNanos(Math.max(25, Math.min(250, nodeHeartbeatMillis / 4)));
    lastReading = nanoTime.getAsLong();
  }

  void tick() {
    long reading = nanoTime.getAsLong();
    elapsed += Math.min(reading - lastReading, longestStep);
    lastReading = reading;
    wall = System.currentTimeMillis();
  }

  /** Monotonic milliseconds since the start. */
  long now() {
    return elapsed / 1_000_000;
  }

  /** {@link System#nanoTime} as the cycle began. */
  long reading() {
    return lastReading;
  }

  /** Epoch milliseconds, for reports and tokens. */
  long wall() {
    return wall;
  }

  long wallAt(long time) {
    return wall + (time - now());
  }
}
