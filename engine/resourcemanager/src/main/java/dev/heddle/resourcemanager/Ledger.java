package dev.heddle.resourcemanager;

/** The hard state: facts that are acknowledged only once committed. One thread uses it. */
interface Ledger {
  /**
   * Never blocks. Facts commit in order, and the callbacks run in that order from {@link #poll}.
   */
  void append(Fact fact, Runnable onCommitted);

  /** Runs the callbacks of a bounded batch of committed facts, and returns how many. */
  int poll();
}
