package dev.heddle.resourcemanager;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** A ledger whose commits a test can hold back, and whose thread it can pause. */
final class HeldLedger implements Ledger {
  final List<Fact> facts = new CopyOnWriteArrayList<>();
  private final Ledger ledger;
  private volatile boolean holding;
  private volatile Runnable onNextPoll;

  HeldLedger(Ledger ledger) {
    this.ledger = ledger;
  }

  @Override
  public History history() {
    return ledger.history();
  }

  @Override
  public boolean isLeading() {
    return ledger.isLeading();
  }

  void hold() {
    holding = true;
  }

  void release() {
    holding = false;
  }

  /** Runs the task on the scheduler's thread. */
  <T> CompletableFuture<T> onSchedulerThread(Supplier<T> task) {
    CompletableFuture<T> result = new CompletableFuture<>();
    onNextPoll = () -> result.complete(task.get());
    return result;
  }

  @Override
  public void append(Fact fact, Runnable onCommitted) {
    facts.add(fact);
    ledger.append(fact, onCommitted);
  }

  @Override
  public int poll() {
    Runnable task = onNextPoll;
    if (task != null) {
      onNextPoll = null;
      task.run();
    }
    return holding ? 0 : ledger.poll();
  }
}
