package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Shows a node's new room to what is parked for it. Such a node stays out of the fit index until
 * its turn, so that no newcomer jumps the queue. Then its waiters return to the demand tree one at
 * a time, best first, and only while they fit: waking them all would cost more than the grant.
 */
final class Offers {
  /**
   * Of the waiters in one place that fit a node, how many are weighed for one grant. Where more
   * wait they are weighed in turn, so that a long backlog does not slow every grant.
   */
  private static final int MAX_WEIGHED = 32;

  private final State state;
  private final NodeTable nodes;
  private final AskTable table;
  private final Places places;
  private final Locations locations;
  private final Room room;
  private final Asks asks;
  private final RowQueue queue;
  private final Waiters nobody = new Waiters();

  // The best so far for the node on offer.
  private int bestAsk;
  private int bestWaiter;
  private @Nullable QueueShare bestLeaf;

  // Waiters that fit the node and cannot have it: for a reason of their own, or for a limit.
  private final IntArrayList unready = new IntArrayList();
  private final IntArrayList limited = new IntArrayList();

  /** The waiters of the best leaf so far. */
  private final IntArrayList shortlist = new IntArrayList();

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
    bestLeaf = null;
    long fitting = 0;
    for (int word = 0; word < state.shapes.words(); word++) {
      fitting |= state.partitions.ofNode(node).fit.mask(node, word);
    }
    // Nearly always the best leaf's waiters will do, and then no other's rows need be read.
    Waiters atHost = waitersAt(nodes.host(node));
    Waiters atRack = waitersAt(nodes.rack(node));
    shortlist(atHost, node, fitting);
    shortlist(atRack, node, fitting);
    shortlist(asks.parked, node, fitting);
    for (int at = 0; at < shortlist.size(); at++) {
      weigh(shortlist.getInt(at), node);
    }
    shortlist.clear();
    if (bestAsk == NONE) {
      bestLeaf = null;
      unready.clear();
      limited.clear();
      weighAll(atHost, node, fitting);
      weighAll(atRack, node, fitting);
      weighAll(asks.parked, node, fitting);
    }
    // What holds these back is not this node, and the tree will notice when it changes.
    wakeAll(unready);
    if (bestAsk == NONE) {
      wakeAll(limited);
      finish(node);
    } else {
      limited.clear();
      wake(bestWaiter);
    }
    return queue.oldest() != NONE;
  }

  /** Whether this is the ask that was last woken for a node on offer. */
  boolean woke(int ask) {
    return ask == bestAsk;
  }

  private boolean hasWaiters(int node) {
    return asks.parked.size() > 0
        || places.anyParkedAt(nodes.host(node))
        || places.anyParkedAt(nodes.rack(node));
  }

  private Waiters waitersAt(int location) {
    return places.anyParkedAt(location) ? locations.get(location).waiters() : nobody;
  }

  /** The shapes that fit the node are folded into one word, as the waiters' are. */
  private void shortlist(Waiters waiters, int node, long fitting) {
    int position = waiters.cursor;
    int size = (waiters.shapes & fitting) == 0 ? 0 : waiters.size();
    for (int left = size, weighed = 0; left > 0 && weighed < MAX_WEIGHED; left--) {
      position = position + 1 < size ? position + 1 : 0;
      state.steps.add(1);
      int shape = waiters.shape(position);
      if ((fitting & 1L << shape) == 0) {
        continue;
      }
      weighed++;
      QueueShare leaf = waiters.leaf(position);
      if (!isBeaten(leaf)
          && leaf.partition.reach.fits(node, shape)
          && isUnderCeilings(leaf, shape)) {
        if (bestLeaf == null || state.tree.whollyPrecedes(leaf, bestLeaf)) {
          shortlist.clear();
          bestLeaf = leaf;
        }
        shortlist.addInt(waiters.get(position));
      }
    }
    waiters.cursor = position;
  }

  /** Goes on until a waiter will do and enough have been weighed, or to the end. */
  private void weighAll(Waiters waiters, int node, long fitting) {
    if ((waiters.shapes & fitting) == 0) {
      return;
    }
    long shapes = 0;
    for (int position = 0, weighed = 0; position < waiters.size(); position++) {
      if (weighed >= MAX_WEIGHED && bestAsk != NONE) {
        return;
      }
      state.steps.add(1);
      int shape = waiters.shape(position);
      shapes |= 1L << shape;
      if ((fitting & 1L << shape) != 0) {
        weighed++;
        if (isContender(waiters.leaf(position), shape, waiters.get(position), node)) {
          weigh(waiters.get(position), node);
        }
      }
    }
    waiters.shapes = shapes;
  }

  private boolean isBeaten(QueueShare leaf) {
    return bestLeaf != null && state.tree.whollyPrecedes(bestLeaf, leaf);
  }

  private boolean isUnderCeilings(QueueShare leaf, int shape) {
    return state.tree.underCeilings(leaf, state.shapes.size(shape));
  }

  /** What can be told without a look at the waiter's own rows. */
  private boolean isContender(QueueShare leaf, int shape, int waiter, int node) {
    if (isBeaten(leaf) || !leaf.partition.reach.fits(node, shape)) {
      return false;
    }
    if (!isUnderCeilings(leaf, shape)) {
      limited.addInt(waiter);
      return false;
    }
    return true;
  }

  private void weigh(int waiter, int node) {
    int ask = waiter < 0 ? ~waiter : places.table.ask(waiter);
    boolean acceptable =
        waiter < 0
            ? table.acceptsAnyNode(ask)
            : !Locations.isRack(places.table.location(waiter)) || table.acceptsRacks(ask);
    Claim claim = state.claimOfAsk(ask);
    if (state.placement.bars(claim.application, ask, node)) {
      return;
    }
    if (table.standing(ask) == AskTable.IDLE || table.benched(ask) || !acceptable) {
      unready.addInt(waiter);
    } else if (state.tree.isOverLimit(claim.user)) {
      limited.addInt(waiter);
    } else if (bestAsk == NONE || state.tree.precedes(ask, bestAsk)) {
      bestAsk = ask;
      bestWaiter = waiter;
      bestLeaf = claim.user.leaf;
    }
  }

  private void wakeAll(IntArrayList waiters) {
    while (!waiters.isEmpty()) {
      wake(waiters.popInt());
    }
  }

  private void wake(int waiter) {
    if (waiter < 0) {
      asks.unpark(~waiter);
      asks.settle(~waiter);
    } else {
      places.wake(waiter);
      asks.settle(places.table.ask(waiter));
    }
  }

  private void finish(int node) {
    if (nodes.offered(node)) {
      nodes.offered(node, false);
      queue.remove(node);
    }
  }
}
