package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a stream of small containers from starving a large ask. When worse-ranked asks are served
 * ahead of one for several ticks, it reserves the node that is nearest to having room for it.
 */
final class Starvation implements IntPredicate {
  private static final int TICKS_PASSED_OVER = 4;

  // What one tick may look at.
  private static final int MAX_ASKS = 16;
  private static final int MAX_NODES = 64;

  /** A node's containers may never end. The time doubles with each node, so long tasks do. */
  private static final long PATIENCE_MILLIS = 120_000;

  private static final int MAX_DOUBLINGS = 12;

  private final State state;
  private final AskTable asks;
  private final NodeTable nodes;
  private final long[] sought = new long[Shapes.MAX_WORDS];

  // The last grant since the last tick.
  private @Nullable Claim lastServed;
  private int lastPriority;
  private long lastRequestId;

  // The survey of nodes that is under way.
  private int surveyedAsk;
  private long[] footprint = {};
  private int nodesLeft;
  private int nearest;
  private double nearestShortfall;

  Starvation(State state) {
    this.state = state;
    this.asks = state.askTable;
    this.nodes = state.nodeTable;
  }

  void granted(Claim claim, int ask) {
    lastServed = claim;
    lastPriority = asks.priority(ask);
    lastRequestId = asks.requestId(ask);
    asks.passedOver(ask, 0);
    asks.patience(ask, 0);
  }

  void review() {
    reviewReservations();
    Claim served = lastServed;
    lastServed = null;
    if (served == null || served.application.removed) {
      return;
    }
    // First those that no node has room for; then those that their own queue has no room for.
    Partition partition = served.partition;
    for (int word = 0; word < state.shapes.words(); word++) {
      sought[word] = ~partition.reach.placeable[word];
    }
    reviewTree(state.queues.root(partition), true, served);
    QueueShare leaf = served.user.leaf;
    state.shapes.fill(sought);
    for (QueueShare queue = leaf; queue != null; queue = queue.parent) {
      for (int type : state.advice.counted) {
        state.shapes.restrict(sought, type, queue.room(type));
      }
    }
    for (int word = 0; word < state.shapes.words(); word++) {
      sought[word] = ~sought[word];
    }
    reviewTree(leaf, false, served);
    reviewStuck(served);
  }

  private void reviewReservations() {
    for (int i = state.reservations.all.size() - 1; i >= 0; i--) {
      Reservation reservation = state.reservations.all.get(i);
      // A ceiling may have been all that held it back.
      state.reservations.recheck(reservation);
      if (reservation.preempting) {
        continue;
      }
      if (state.timers.now() < reservation.deadline) {
        state.planner.wakeAt(reservation.deadline);
      } else {
        int ask = reservation.ask;
        asks.patience(ask, Math.min(MAX_DOUBLINGS, asks.patience(ask) + 1));
        asks.passedOver(ask, 0);
        asks.shunnedNode(ask, reservation.node);
        state.reservations.drop(reservation);
      }
    }
  }

  /** Looks at the best ask of each shape sought, in rank order. */
  private void reviewTree(QueueShare top, boolean ownCeiling, Claim served) {
    for (int left = MAX_ASKS; left > 0; left--) {
      int ask = state.tree.best(top, sought, ownCeiling);
      if (ask == NONE || !state.tree.precedes(ask, served, lastPriority, lastRequestId)) {
        return;
      }
      sought[asks.shape(ask) >> 6] &= ~(1L << asks.shape(ask));
      passedOver(ask);
    }
  }

  private void reviewStuck(Claim served) {
    RowQueue stuck = state.asks.stuck;
    int first = stuck.oldest();
    for (int left = MAX_ASKS, ask = first; left > 0 && ask != NONE; left--) {
      stuck.remove(ask);
      stuck.add(ask);
      if (!asks.benched(ask)
          && state.tree.allows(state.claimOfAsk(ask), state.sizeOfAsk(ask))
          && state.tree.precedes(ask, served, lastPriority, lastRequestId)) {
        passedOver(ask);
      }
      ask = stuck.oldest() == first ? NONE : stuck.oldest();
    }
  }

  private void passedOver(int ask) {
    if (asks.passedOver(ask) < TICKS_PASSED_OVER - 1) {
      asks.passedOver(ask, asks.passedOver(ask) + 1);
      return;
    }
    Claim claim = state.claimOfAsk(ask);
    if (asks.held(ask) >= asks.count(ask)
        || !state.reservations.mayReserveMore(claim.partition)
        || !state.partitions.couldHold(claim.partition, asks.shape(ask))
        || !couldBeUnderCeilings(claim, state.sizeOfAsk(ask))) {
      return;
    }
    surveyedAsk = ask;
    footprint = state.sizeOfAsk(ask);
    if (asks.kind(ask) == AskTable.GROWTH && !state.containerTable.isMaster(asks.target(ask))) {
      footprint = state.resizes.orderedSize(asks.target(ask));
    }
    nodesLeft = MAX_NODES;
    nearest = NONE;
    state.placement.forEachUsable(ask, this);
    if (nearest == NONE) {
      asks.shunnedNode(ask, NONE);
    } else if (asks.kind(ask) != AskTable.GANG || state.gangs.gathers(ask)) {
      Reservation reservation = state.reservations.reserve(ask, nearest, 1, false);
      reservation.deadline = state.timers.after(PATIENCE_MILLIS << asks.patience(ask));
      state.planner.wakeAt(reservation.deadline);
    }
  }

  /** Whether the ask would be under its ceilings once their queues' workers had all ended. */
  private boolean couldBeUnderCeilings(Claim claim, long[] size) {
    QueueShare leaf = claim.user.leaf;
    for (QueueShare queue = leaf; queue != null; queue = queue.parent) {
      for (int type = 0; queue.ceiling != null && type < size.length; type++) {
        if (size[type] + leaf.held[type] + leaf.masters.amounts[type] > queue.ceiling[type]) {
          return false;
        }
      }
    }
    return true;
  }

  /** Weighs one node for the ask being surveyed. */
  @Override
  public boolean test(int node) {
    long[] size = state.sizeOfAsk(surveyedAsk);
    if (nodes.reserved(node)
        || state.room.countBesideMasters(node, footprint) == 0
        || (asks.patience(surveyedAsk) > 0 && node == asks.shunnedNode(surveyedAsk))) {
      return true;
    }
    double shortfall = 0;
    for (int type : state.advice.counted) {
      long missing = size[type] - nodes.available(node, type);
      if (missing > 0 && size[type] > 0) {
        shortfall = Math.max(shortfall, (double) missing / size[type]);
      }
    }
    if (nearest == NONE || shortfall < nearestShortfall) {
      nearest = node;
      nearestShortfall = shortfall;
    }
    return --nodesLeft > 0;
  }
}
