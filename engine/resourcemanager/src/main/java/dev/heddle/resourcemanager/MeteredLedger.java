package dev.heddle.resourcemanager;

import dev.heddle.runtime.metrics.Counter;
import dev.heddle.runtime.metrics.Durations;

/** Counts and times a ledger's commits. */
final class MeteredLedger implements Ledger {
  final Durations commits =
      Durations.inMicros(
          100,
          250,
          500,
          1_000,
          2_500,
          5_000,
          10_000,
          25_000,
          50_000,
          100_000,
          250_000,
          500_000,
          1_000_000,
          2_500_000,
          10_000_000);

  private final Counter uncommitted = new Counter();
  private final Ledger ledger;

  MeteredLedger(Ledger ledger) {
    this.ledger = ledger;
  }

  /** On any thread. */
  long uncommitted() {
    return uncommitted.get();
  }

  @Override
  public History history() {
    return ledger.history();
  }

  @Override
  public void append(Fact fact, Runnable onCommitted) {
    long began = System.nanoTime();
    ledger.append(
        fact,
        () -> {
          uncommitted.add(-1);
          commits.record(System.nanoTime() - began);
          onCommitted.run();
        });
    uncommitted.increment();
  }

  @Override
  public int poll() {
    return ledger.poll();
  }

  @Override
  public void onReady(Runnable wakeup) {
    ledger.onReady(wakeup);
  }

  @Override
  public boolean isLeading() {
    return ledger.isLeading();
  }
}
