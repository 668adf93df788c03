package dev.heddle.runtime;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Gives each caller so many calls a second, of which a second's worth may come at once. */
final class RateLimit {
  private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
  private static final int MOST_CALLERS = 10_000;

  private final long nanosPerCall;
  private final LongSupplier nanoTime;

  /** Up to when each caller has spent its allowance, the least recent caller first. */
  private final Map<Object, Long> spentUntil = new LinkedHashMap<>(16, 0.75f, true);

  RateLimit(int perSecond, LongSupplier nanoTime) {
    this.nanosPerCall = SECOND / perSecond;
    this.nanoTime = nanoTime;
  }

  synchronized boolean admit(Object caller) {
    long now = nanoTime.getAsLong();
    long debt = Math.max(0, spentUntil.getOrDefault(caller, now) - now) + nanosPerCall;
    if (debt > SECOND) {
      return false;
    }
    spentUntil.put(caller, now + debt);
    if (spentUntil.size() > MOST_CALLERS) {
      spentUntil.remove(spentUntil.keySet().iterator().next());
    }
    return true;
  }
}
