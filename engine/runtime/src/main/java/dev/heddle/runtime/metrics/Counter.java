package dev.heddle.runtime.metrics;

import java.util.concurrent.atomic.AtomicLong;

/** A count that one thread writes, with no fence or locked instruction, and any thread reads. */
public final class Counter {
  private final AtomicLong count = new AtomicLong();

  public void increment() {
    add(1);
  }

  public void add(long amount) {
    count.setOpaque(count.getPlain() + amount);
  }

  public long get() {
    return count.getOpaque();
  }
}
