package dev.heddle.core;

import static dev.heddle.core.AskTable.NOT_WAITING;
import static dev.heddle.core.AskTable.WAITED;
import static dev.heddle.core.AskTable.WAITING_FOR_HOSTS;
import static dev.heddle.core.AskTable.WAITING_FOR_RACKS;
import static dev.heddle.core.RowTable.NONE;

/**
 * Moves asks from their hosts to their racks to anywhere as time passes. The wait starts when an
 * ask first wants containers and names a place. Grants do not restart it, so it is bounded.
 */
final class LocalityWaits {
  private final AskTable asks;
  private final Timers timers;
  private final Advice advice;
  private final RowQueue forHosts;
  private final RowQueue forRacks;

  LocalityWaits(AskTable asks, Timers timers, Advice advice) {
    this.asks = asks;
    this.timers = timers;
    this.advice = advice;
    this.forHosts = new RowQueue(asks.stageLinks);
    this.forRacks = new RowQueue(asks.stageLinks);
  }

  /** Starts or ends the ask's wait to match what it wants now. */
  void settle(int ask) {
    boolean waiting = asks.count(ask) > 0 && asks.wantedPlaces(ask) > 0;
    if (waiting != (asks.stage(ask) != NOT_WAITING)) {
      enter(ask, waiting ? WAITING_FOR_HOSTS : NOT_WAITING, timers.now());
    }
  }

  /** Moves on one ask whose stage has run out and returns it, or {@code NONE}. */
  int widenOne() {
    int ask = deadline(forHosts) <= deadline(forRacks) ? forHosts.oldest() : forRacks.oldest();
    if (ask == NONE || asks.deadline(ask) > timers.now()) {
      return NONE;
    }
    enter(ask, asks.stage(ask) + 1, asks.deadline(ask));
    return ask;
  }

  long nextDeadline() {
    return Math.min(deadline(forHosts), deadline(forRacks));
  }

  private long deadline(RowQueue queue) {
    return queue.oldest() == NONE ? Timeouts.NEVER : asks.deadline(queue.oldest());
  }

  private void enter(int ask, int stage, long time) {
    if (asks.stage(ask) == WAITING_FOR_HOSTS) {
      forHosts.remove(ask);
    } else if (asks.stage(ask) == WAITING_FOR_RACKS) {
      forRacks.remove(ask);
    }
    if (stage == WAITING_FOR_HOSTS && advice.hostWait <= 0) {
      stage = WAITING_FOR_RACKS;
    }
    if (stage == WAITING_FOR_RACKS && advice.rackWait <= 0) {
      stage = WAITED;
    }
    asks.stage(ask, stage);
    if (stage == WAITING_FOR_HOSTS) {
      asks.deadline(ask, Timeouts.after(time, advice.hostWait));
      forHosts.add(ask);
    } else if (stage == WAITING_FOR_RACKS) {
      asks.deadline(ask, Timeouts.after(time, advice.rackWait));
      forRacks.add(ask);
    }
  }
}
