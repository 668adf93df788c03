package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

/**
 * Shows a node's new room to what is parked for it. Such a node stays out of the fit index until
 * its turn, so that no newcomer jumps the queue. Then its waiters return to the demand tree one at
 * a time, best first, and only while they fit: waking them all would cost more than the grant.
 */
final class Offers {
  private final NodeTable nodes;
  private final AskTable table;
  private final Places places;
  private final Locations locations;
  private final FitIndex fit;
  private final Shapes shapes;
  private final DemandTree tree;
  private final Steps steps;
  private final Asks asks;
  private final Exclusions exclusions;
  private final RowQueue queue;

  // The best waiter so far for the node on offer. Its place is NONE if the ask itself is parked.
  private int bestAsk;
  private int bestPlace;

  Offers(State state, Asks asks, Exclusions exclusions) {
    this.nodes = state.nodes;
    this.table = state.asks;
    this.places = state.places;
    this.locations = state.locations;
    this.fit = state.fit;
    this.shapes = state.shapes;
    this.tree = state.tree;
    this.steps = state.steps;
    this.asks = asks;
    this.exclusions = exclusions;
    this.queue = new RowQueue(nodes.offerLinks);
  }

  void gainedRoom(int node) {
    if (nodes.offered(node)) {
      return;
    }
    if (hasWaiters(node)) {
      fit.withdraw(node);
      nodes.offered(node, true);
      queue.add(node);
    } else {
      fit.index(node);
    }
  }

  void withdraw(int node) {
    fit.withdraw(node);
    finish(node);
  }

  /** Wakes the best waiter for the first node that has one. Returns whether nodes remain. */
  boolean wakeNext() {
    int node = queue.oldest();
    if (node == NONE) {
      return false;
    }
    fit.index(node);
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
        || (places.anyParked()
            && (locations.get(nodes.host(node)).parkedPlaces != NONE
                || locations.get(nodes.rack(node)).parkedPlaces != NONE));
  }

  private void considerPlaces(Location location, int node) {
    for (int place = location.parkedPlaces, next; place != NONE; place = next) {
      next = places.table.stateLinks.next(place);
      int ask = places.table.ask(place);
      consider(ask, place, !location.isRack || table.acceptsRacks(ask), node);
    }
  }

  private void consider(int ask, int place, boolean acceptable, int node) {
    steps.add(1);
    int shape = table.shape(ask);
    if (!fit.nodesFitting(shape).contains(node)) {
      return;
    }
    Application application = tree.application(table.application(ask));
    if (exclusions.excludes(application, node)) {
      return;
    }
    // What holds these back is not this node, and the tree will notice when it changes.
    if (table.contending(ask)
        || !acceptable
        || table.count(ask) <= 0
        || !tree.allows(application, shapes.size(shape))) {
      wake(ask, place);
    } else if (bestAsk == NONE || tree.precedes(ask, bestAsk)) {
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
    asks.settleAndPublish(ask);
  }

  private void finish(int node) {
    if (nodes.offered(node)) {
      nodes.offered(node, false);
      queue.remove(node);
    }
  }
}
