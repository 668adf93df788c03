package dev.heddle.resourcemanager;

/** The hard state: facts that are acknowledged only once committed. One thread uses it. */
interface Ledger {
  /** What earlier ResourceManagers committed. It is asked for once, before the first append. */
  default History history() {
    return new History();
  }

  /**
   * Never blocks. Facts commit in order, and the callbacks run in that order from {@link #poll}.
   */
  void append(Fact fact, Runnable onCommitted);

  default void append(Fact fact) {
    append(fact, () -> {});
  }

  /** Runs the callbacks of a bounded batch of committed facts, and returns how many. */
  int poll();

  /** Sets what to call, from any thread, when {@link #poll} has work that no append announced. */
  default void onReady(Runnable wakeup) {}

  /** False while another ResourceManager may be in charge, when this one must do nothing. */
  default boolean isLeading() {
    return true;
  }
}
