package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

/**
 * Shows a node's new room to what is parked for it. Such a node stays out of the fit index until
 * its turn, so that no newcomer jumps the queue. Then its waiters return to the demand tree one at
 * a time, best first, and only while they fit: waking them all would cost more than the grant.
 */
final class Offers {
  private final State state;
  private final NodeTable nodes;
  private final AskTable table;
  private final Places places;
  private final Locations locations;
  private final Room room;
  private final Asks asks;
  private final RowQueue queue;

  // The best waiter so far for the node on offer. Its place is NONE if the ask itself is parked.
  private int bestAsk;
  private int bestPlace;

  Offers(State state) {
    this.state = state;
    this.nodes = state.nodeTable;
    this.table = state.askTable;
    this.places = state.places;
    this.locations = state.locations;
    this.room = state.room;
    this.asks = state.asks;
    this.queue = new RowQueue(nodes.offerLinks);
  }

  void gainedRoom(int node) {
    if (nodes.offered(node)) {
      return;
    }
    if (hasWaiters(node)) {
      room.hide(node);
      nodes.offered(node, true);
      queue.add(node);
    } else {
      room.index(node);
    }
  }

  void withdraw(int node) {
    room.hide(node);
    finish(node);
  }

  /** Wakes the best waiter for the first node that has one. Returns whether nodes remain. */
  boolean wakeNext() {
    int node = queue.oldest();
    if (node == NONE) {
      return false;
    }
    room.index(node);
    bestAsk = NONE;
    considerPlaces(locations.get(nodes.host(node)), node);
    considerPlaces(locations.get(nodes.rack(node)), node);
    for (int ask = asks.firstParked(), next; ask != NONE; ask = next) {
      next = table.parkedLinks.next(ask);
      consider(ask, NONE, table.acceptsAnyNode(ask), node);
    }
    if (bestAsk == NONE) {
      finish(node);
    } else {
      wake(bestAsk, bestPlace);
    }
    return queue.oldest() != NONE;
  }

  private boolean hasWaiters(int node) {
    return asks.firstParked() != NONE
        || places.anyParkedAt(nodes.host(node))
        || places.anyParkedAt(nodes.rack(node));
  }

  private void considerPlaces(Location location, int node) {
    for (int place = location.parkedPlaces, next; place != NONE; place = next) {
      next = places.table.stateLinks.next(place);
      int ask = places.table.ask(place);
      consider(ask, place, !location.isRack || table.acceptsRacks(ask), node);
    }
  }

  private void consider(int ask, int place, boolean acceptable, int node) {
    state.steps.add(1);
    FitIndex reach = state.partitions.all[table.partition(ask)].reach;
    if (!reach.nodesFitting(table.shape(ask)).contains(node)) {
      return;
    }
    Claim claim = state.claimOfAsk(ask);
    if (state.placement.bars(claim.application, ask, node)) {
      return;
    }
    // What holds these back is not this node, and the tree will notice when it changes.
    if (table.standing(ask) != AskTable.STUCK
        || table.benched(ask)
        || !acceptable
        || !state.tree.allows(claim, state.sizeOfAsk(ask))) {
      wake(ask, place);
    } else if (bestAsk == NONE || state.tree.precedes(ask, bestAsk)) {
      bestAsk = ask;
      bestPlace = place;
    }
  }

  private void wake(int ask, int place) {
    if (place == NONE) {
      asks.unpark(ask);
    } else {
      places.wake(place);
    }
    asks.settle(ask);
  }

  private void finish(int node) {
    if (nodes.offered(node)) {
      nodes.offered(node, false);
      queue.remove(node);
    }
  }
}
