package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

/**
 * Decides what happens next: a grant, or on a slow tick the planning that must look at many things
 * at once. It ticks only when something has changed or a deadline has come, so idle time is free.
 */
final class Planner {
  static final long TICK_MILLIS = 500;

  private final State state;
  private final AskTable asks;
  private final Starvation starvation;
  private final Preemption preemption;
  private long nextTick = Timeouts.NEVER;
  private boolean awake;

  Planner(State state) {
    this.state = state;
    this.asks = state.askTable;
    this.starvation = new Starvation(state);
    this.preemption = new Preemption(state);
  }

  /** Something has changed that the next tick should look at. */
  void wake() {
    if (!awake) {
      awake = true;
      wakeAt(state.timers.after(TICK_MILLIS));
    }
  }

  void wakeAt(long time) {
    nextTick = Math.min(nextTick, Math.max(time, state.timers.now() + 1));
  }

  long nextDeadline() {
    return nextTick;
  }

  void granted(Claim claim, int ask) {
    starvation.granted(claim, ask);
    wake();
  }

  /** Does one piece of work. Returns false if there was none. */
  boolean step() {
    if (state.renewal.renewOne()
        || state.admission.admitWaiting()
        || state.reservations.serveNext()
        || state.gangs.serveNext()) {
      return true;
    }
    if (nextTick <= state.timers.now()) {
      tick();
      return true;
    }
    if (state.containerTable.size() > Limits.CONTAINERS - Limits.GANG) {
      return false;
    }
    boolean moreOffers = state.offers.wakeNext();
    // Labelled asks go first, so that a shared label lends only what its own do not want.
    Partition[] partitions = state.partitions.all;
    for (int i = partitions.length - 1; i >= 0; i--) {
      int ask =
          state.tree.best(state.queues.root(partitions[i]), partitions[i].reach.placeable, true);
      if (ask != NONE) {
        place(ask);
        return true;
      }
    }
    return moreOffers || state.renewal.renewOne();
  }

  /** Gives an ask room on a node that has it. */
  void serve(Claim claim, int ask, int node) {
    if (asks.kind(ask) == AskTable.GANG) {
      state.gangs.serve(claim, ask, node);
      return;
    }
    state.containers.takeRoom(claim, ask, node);
    if (asks.kind(ask) == AskTable.GROWTH) {
      state.resizes.grow(ask);
    } else {
      state.containers.grant(claim, ask, node);
    }
  }

  private void place(int ask) {
    Claim claim = state.claimOfAsk(ask);
    int node = state.placement.choose(claim, ask);
    if (node == NONE) {
      state.asks.settle(ask);
    } else {
      serve(claim, ask, node);
    }
  }

  private void tick() {
    nextTick = Timeouts.NEVER;
    awake = false;
    state.entitlements.invalidate();
    state.admission.reconsider();
    starvation.review();
    preemption.review();
    state.gangs.review();
  }
}
