package dev.heddle.core;

import static dev.heddle.core.AskTable.CONTENDING;
import static dev.heddle.core.AskTable.IDLE;
import static dev.heddle.core.AskTable.STUCK;
import static dev.heddle.core.RowTable.NONE;

import org.agrona.collections.IntArrayList;

/**
 * An ask's life. It is in the demand tree unless everything that it may use has been tried in vain
 * for a reason of its own; lack of room or of quota alone never takes it out.
 */
final class Asks {
  /** Asks that wait outside the tree, for the planner to look at in turn. */
  final RowQueue stuck;

  /** Asks that would take any node, but fit only nodes that they must avoid. */
  final Waiters parked = new Waiters();

  private final State state;
  private final AskTable table;
  private final AskIndex index;
  private final Places places;
  private final LocalityWaits waits;
  private final DemandTree tree;
  private final Shapes shapes;

  /** Asks whose last grant has just been acknowledged. The same call often asks for more. */
  private final IntArrayList lingering = new IntArrayList();

  Asks(State state) {
    this.state = state;
    this.table = state.askTable;
    this.index = new AskIndex(table);
    this.places = state.places;
    this.waits = state.waits;
    this.tree = state.tree;
    this.shapes = state.shapes;
    this.stuck = new RowQueue(table.stuckLinks);
  }

  int find(Application application, int priority, long requestId) {
    return index.find(application.number, priority, requestId);
  }

  /** Makes an ask for nothing; set its count, then {@link #settle} it. */
  int create(Claim claim, int kind, int priority, long requestId, int shape) {
    int ask = table.create(claim.number(), priority, requestId, kind);
    enter(claim, ask, shape);
    if (kind != AskTable.GROWTH) {
      index.add(ask);
    }
    claim.application.rows++;
    return ask;
  }

  /** Gives an ask another size, label or kind; follow with {@link #settle}. */
  void redefine(int ask, Claim claim, int kind, int shape) {
    Claim old = state.claimOfAsk(ask);
    shapes.retain(shape);
    suspend(old, ask);
    leave(old, ask);
    tree.publish(old);
    table.kind(ask, kind);
    enter(claim, ask, shape);
    shapes.release(shape);
  }

  /** Takes an ask out of all that its claim's ancestors count, until it is next settled. */
  void suspend(Claim claim, int ask) {
    releaseSurplus(ask, 0);
    state.gangs.unbench(ask);
    wakeRows(ask);
    account(claim, ask, 0);
    stand(claim, ask, IDLE);
  }

  /** Counts a grant against the rows that it concerns; follow with {@link #settle}. */
  void lower(int ask, int hostPlace, int rackPlace) {
    if (hostPlace != NONE) {
      places.lower(hostPlace);
    }
    if (rackPlace != NONE) {
      places.lower(rackPlace);
    }
    table.addCount(ask, -1);
    table.addUnseen(ask, 1);
  }

  /** The master has seen such a grant. */
  void seen(Application application, int ask, int hostPlace, int rackPlace) {
    if (hostPlace != NONE) {
      places.seen(application, hostPlace);
    }
    if (rackPlace != NONE) {
      places.seen(application, rackPlace);
    }
    table.addUnseen(ask, -1);
    if (isSpent(ask) && table.kind(ask) == AskTable.PLAIN) {
      table.lingering(ask, true);
      lingering.addInt(ask);
    } else if (isSpent(ask)) {
      destroy(application.claim(table.partition(ask)), ask);
    }
  }

  /** Frees the spent asks that have not been asked for again. */
  void sweep() {
    while (!lingering.isEmpty()) {
      int ask = lingering.popInt();
      if (table.lingering(ask) && isSpent(ask)) {
        destroy(state.claimOfAsk(ask), ask);
      }
    }
  }

  /** Such a grant has died before the master could see it. */
  void restore(Application application, int ask, int hostPlace, int rackPlace) {
    restorePlace(application, hostPlace);
    restorePlace(application, rackPlace);
    table.addCount(ask, 1);
    table.addUnseen(ask, -1);
    settle(ask);
  }

  /** Drops an ask that has no unacknowledged grant. */
  void cancel(int ask) {
    while (table.places(ask) != NONE) {
      places.table.count(table.places(ask), 0);
      places.settle(state.applicationOfAsk(ask), table.places(ask));
    }
    table.count(ask, 0);
    settle(ask);
  }

  /** Has everything that an ask waits for tried again. */
  void wake(int ask) {
    wakeRows(ask);
    settle(ask);
  }

  /** A location got its first node or lost its last, which changes who must wait for it. */
  void presenceChanged(int location, int delta) {
    places.forEachWanting(
        location,
        place -> {
          places.countPresent(places.table.ask(place), location, delta);
          settle(places.table.ask(place));
        });
  }

  void widenDue() {
    for (int ask = waits.widenOne(); ask != NONE; ask = waits.widenOne()) {
      settle(ask);
      state.planner.wake();
    }
  }

  void park(int ask, QueueShare leaf) {
    table.parked(ask, true);
    table.parkedAt(ask, parked.add(~ask, table.shape(ask), leaf));
  }

  void unpark(int ask) {
    if (table.parked(ask)) {
      table.parked(ask, false);
      int position = table.parkedAt(ask);
      table.parkedAt(~parked.remove(position), position);
    }
  }

  /** Sets an ask aside, or brings it back. */
  void bench(int ask, boolean benched) {
    table.benched(ask, benched);
    settle(ask);
  }

  /** Counts room that is newly held for an ask, or no longer. Follow with a publish. */
  void hold(int ask, Claim holder, int delta) {
    table.addHeld(ask, delta);
    if (table.kind(ask) == AskTable.GANG) {
      holder.user.pledge(state.sizeOfAsk(ask), delta);
    }
    Vector.add(holder.user.leaf.held, state.sizeOfAsk(ask), delta);
    account(state.claimOfAsk(ask), ask, Math.max(0, table.count(ask) - table.held(ask)));
  }

  /** Lets go of the room that is held for an ask beyond this many containers. */
  void releaseSurplus(int ask, int keep) {
    if (table.held(ask) > keep) {
      state.reservations.trim(ask, keep);
      state.gangs.trim(ask, keep);
    }
  }

  void settle(int ask) {
    settle(state.claimOfAsk(ask), ask, false);
  }

  /**
   * Follows any change of an ask or its rows, and frees it if it is of no further use.
   *
   * @param publish whether its claim needs publishing even if the ask's standing stays the same
   */
  void settle(Claim claim, int ask, boolean publish) {
    int wanted = claim.application.admitted ? Math.max(0, table.count(ask)) : 0;
    releaseSurplus(ask, wanted);
    waits.settle(ask);
    account(claim, ask, wanted - table.held(ask));
    int standing = wanted == 0 ? IDLE : hasSomethingToTry(ask) ? CONTENDING : STUCK;
    if (standing != table.standing(ask)) {
      stand(claim, ask, standing);
      publish = true;
    }
    if (table.kind(ask) == AskTable.GANG) {
      state.gangs.settle(claim.partition, ask, wanted);
    }
    if (isSpent(ask)) {
      destroy(claim, ask);
    }
    if (publish) {
      tree.publishSoon(claim);
    }
  }

  private boolean isSpent(int ask) {
    return table.unseen(ask) == 0 && table.count(ask) <= 0 && table.places(ask) == NONE;
  }

  private boolean hasSomethingToTry(int ask) {
    return !table.benched(ask)
        && ((table.acceptsAnyNode(ask) && !table.parked(ask))
            || table.candidates(ask, false) != NONE
            || (table.acceptsRacks(ask) && table.candidates(ask, true) != NONE));
  }

  private void stand(Claim claim, int ask, int standing) {
    int old = table.standing(ask);
    table.standing(ask, standing);
    if (old == CONTENDING) {
      claim.children.clear(table.slot(ask));
      claim.contenders--;
    } else if (old == STUCK) {
      stuck.remove(ask);
    }
    if (standing == CONTENDING) {
      tree.contend(claim, ask);
      claim.contenders++;
    } else if (standing == STUCK) {
      stuck.add(ask);
    } else {
      places.index.rest(ask);
    }
    if ((old == IDLE) != (standing == IDLE)) {
      claim.user.countWaiting(old == IDLE ? 1 : -1);
    }
  }

  private void account(Claim claim, int ask, int containers) {
    int delta = containers - table.accounted(ask);
    if (delta != 0) {
      table.accounted(ask, containers);
      long[] size = state.sizeOfAsk(ask);
      double[] waiting = claim.user.leaf.waiting;
      waiting[Vector.MEMORY] += (double) delta * size[Vector.MEMORY];
      waiting[Vector.VCORES] += (double) delta * size[Vector.VCORES];
      for (int type = Vector.OTHERS; type < size.length; type++) {
        waiting[type] += (double) delta * size[type];
      }
    }
  }

  private void restorePlace(Application application, int place) {
    if (place != NONE) {
      places.table.addCount(place, 1);
      places.table.addUnseen(place, -1);
      places.settle(application, place);
    }
  }

  private void enter(Claim claim, int ask, int shape) {
    table.shape(ask, shape);
    table.partition(ask, claim.partition.index);
    table.slot(ask, claim.children.add(ask));
    shapes.retain(shape);
  }

  private void leave(Claim claim, int ask) {
    shapes.release(table.shape(ask));
    claim.children.remove(table.slot(ask));
  }

  private void wakeRows(int ask) {
    unpark(ask);
    Links rows = places.table.askLinks;
    for (int place = table.places(ask); place != NONE; place = rows.next(place)) {
      places.wake(place);
    }
  }

  private void destroy(Claim claim, int ask) {
    unpark(ask);
    leave(claim, ask);
    if (table.kind(ask) == AskTable.GROWTH) {
      state.resizes.growthEnded(table.target(ask));
    } else {
      index.remove(ask);
    }
    claim.application.rows--;
    if (ask == claim.application.masterAsk) {
      claim.application.masterAsk = NONE;
    }
    table.lingering(ask, false);
    table.free(ask);
  }
}
