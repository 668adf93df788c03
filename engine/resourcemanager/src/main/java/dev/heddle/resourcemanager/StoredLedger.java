package dev.heddle.resourcemanager;

import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.AttemptId;
import dev.heddle.transport.store.Term;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;

/** Keeps the latest fact about each thing in the replicated store, and a bounded past. */
final class StoredLedger implements Ledger {
  private final Term term;
  private final int mostEnded;

  /** The last attempts of the ended applications that are kept, oldest first. */
  private final Deque<AttemptId> ended = new ArrayDeque<>();

  StoredLedger(Term term, int mostEnded) {
    this.term = term;
    this.mostEnded = mostEnded;
  }

  @Override
  public History history() {
    History history = new History();
    term.contents().forEach((key, value) -> history.add(FactJson.read(key, value)));
    history.ended().forEach(story -> keep(Objects.requireNonNull(story.end)));
    return history;
  }

  @Override
  public void append(Fact fact, Runnable onCommitted) {
    term.write(FactJson.write(fact), onCommitted);
    if (fact instanceof Fact.ApplicationEnded end) {
      keep(end.report());
    }
  }

  @Override
  public int poll() {
    return term.poll();
  }

  @Override
  public void onReady(Runnable wakeup) {
    term.onReady(wakeup);
  }

  @Override
  public boolean isLeading() {
    return term.isLeading();
  }

  private void keep(ApplicationReport report) {
    ended.add(Objects.requireNonNull(report.currentAttempt()));
    if (ended.size() > mostEnded) {
      term.write(FactJson.forget(ended.remove()), () -> {});
    }
  }
}
