package dev.heddle.bench.scheduler;

/** How much is asked of the cluster. */
public enum Pressure {
  /** 90% full, with asks granted on arrival. */
  ARRIVAL,

  /** Full, with twice the capacity waiting, and half the queues held at their limits. */
  BACKLOG
}
