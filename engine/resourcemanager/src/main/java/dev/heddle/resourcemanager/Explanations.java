package dev.heddle.resourcemanager;

import dev.heddle.core.Explanation;
import dev.heddle.core.Scheduler;
import java.util.HashSet;
import java.util.Set;

/** Asks the scheduler why applications wait, and passes the reasons on to their reports. */
final class Explanations {
  /** What reports may cost each second, in nodes visited: a few percent of the thread's time. */
  private static final long BUDGET = 500_000;

  private static final long FIXED_COST = 500;

  /** For how long a reason that may pass by itself is shown to readers who do not ask afresh. */
  private static final long FRESH_MILLIS = 10_000;

  private final Scheduler scheduler;
  private final Clock clock;
  private final Agenda agenda;
  private final Feed feed;
  private final Recovery recovery;
  private final Set<Application> flagged = new HashSet<>();
  private long second;
  private long spent;

  Explanations(Context context, Recovery recovery) {
    this.recovery = recovery;
    scheduler = context.scheduler();
    clock = context.clock();
    agenda = context.agenda();
    feed = context.feed();
  }

  Explanation explain(Application application) {
    Explanation why =
        recovery.mayGrant() || !scheduler.isWaiting(application.number())
            ? scheduler.why(application.number())
            : new Explanation(Explanation.Cause.NODES_UNAVAILABLE, recovery.whyNoGrants());
    application.unsatisfiable = why.cause() == Explanation.Cause.UNSATISFIABLE;
    String text = why.cause() == Explanation.Cause.NOTHING ? "" : why.text();
    long until = application.unsatisfiable ? Long.MAX_VALUE : clock.wall() + FRESH_MILLIS;
    int number = application.number();
    feed.post(model -> model.explain(number, text, until));
    return why;
  }

  /** Brings the report's reason up to date. Returns false if this second's budget is spent. */
  boolean renew(Application application) {
    if (application.outcome != null) {
      return true;
    }
    if (scheduler.isWaiting(application.number())) {
      if (clock.now() / 1000 != second) {
        second = clock.now() / 1000;
        spent = 0;
      }
      if (spent >= BUDGET) {
        return false;
      }
      spent += FIXED_COST + scheduler.nodeCount();
    }
    explain(application);
    return true;
  }

  /** Has the reason renewed soon. It may be called from inside a command of the scheduler's. */
  void flag(Application application) {
    if (flagged.add(application)) {
      agenda.soon(() -> renewFlagged(application));
    }
  }

  private void renewFlagged(Application application) {
    if (renew(application)) {
      flagged.remove(application);
    } else {
      agenda.after(1000, () -> renewFlagged(application));
    }
  }
}
