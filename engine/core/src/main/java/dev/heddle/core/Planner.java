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

  /** Does one piece of work, which stops soon after the limit. Returns false if there was none. */
  boolean step(long stepLimit) {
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
    if (!state.containerTable.takesGrants()) {
      return false;
    }
    boolean moreOffers = state.offers.wakeNext();
    // Labelled asks go first, so that a shared label lends only what its own do not want.
    Partition[] partitions = state.partitions.all;
    for (int i = partitions.length - 1; i >= 0; i--) {
      if (serveBest(partitions[i], moreOffers, stepLimit)) {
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
      granted(claim, ask);
      state.asks.settle(claim, ask, true);
    }
  }

  /** Returns false if none of the partition's asks had anything to try. */
  private boolean serveBest(Partition partition, boolean moreOffers, long stepLimit) {
    QueueShare root = state.queues.root(partition);
    int ask = state.tree.best(root, partition.reach.placeable, true);
    if (ask == NONE) {
      return false;
    }
    if (!moreOffers && state.tree.wasUnopposed() && isOrdinary(ask)) {
      serveAlone(state.tree.winner(), ask, stepLimit);
      return true;
    }
    // An ask that is tried in vain changes no rank, so the node on offer need not be weighed again.
    while (ask != NONE
        && !place(state.tree.winner(), ask)
        && !state.offers.woke(ask)
        && state.steps.count() < stepLimit) {
      ask = state.tree.best(root, partition.reach.placeable, true);
    }
    return true;
  }

  private boolean place(Claim claim, int ask) {
    int node = state.placement.choose(claim, ask, false);
    if (node == NONE) {
      state.asks.settle(claim, ask, false);
    } else {
      serve(claim, ask, node);
    }
    return node != NONE;
  }

  /**
   * Serves the only claim in contention for as long as its limits allow. Its ordinary grants can
   * make no one else grantable, so the tree need not hear of each.
   */
  private void serveAlone(Claim claim, int first, long stepLimit) {
    FitIndex reach = claim.partition.reach;
    int ask = first;
    int lastServed = NONE;
    boolean borrowed = false;
    do {
      int node = state.placement.choose(claim, ask, true);
      if (node != NONE) {
        borrowed = state.containers.takeRoom(claim, ask, node) != claim;
        state.containers.grant(claim, ask, node);
        if (ask != lastServed) {
          granted(claim, ask);
          lastServed = ask;
        }
      }
      if (node == NONE || asks.count(ask) == 0 || !reach.isPlaceable(asks.shape(ask))) {
        state.asks.settle(claim, ask, true);
        int slot = claim.children.best(reach.placeable);
        ask = slot == NONE ? NONE : claim.children.value(slot);
        if (ask == NONE || !isOrdinary(ask)) {
          return;
        }
      }
    } while (!borrowed
        && state.steps.count() < stepLimit
        && state.containerTable.takesGrants()
        && state.tree.allows(claim, state.sizeOfAsk(ask)));
    state.asks.settle(claim, ask, true);
  }

  private boolean isOrdinary(int ask) {
    return asks.kind(ask) == AskTable.PLAIN && asks.held(ask) == 0;
  }

  private void tick() {
    nextTick = Timeouts.NEVER;
    boolean changed = awake;
    awake = false;
    state.entitlements.invalidate();
    state.admission.reconsider();
    starvation.review();
    preemption.review(changed);
    state.gangs.review();
  }
}
