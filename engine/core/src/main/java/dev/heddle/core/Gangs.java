package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

import org.agrona.collections.IntArrayList;
import org.agrona.collections.IntHashSet;

/**
 * Asks that are granted whole or not at all. A gang is placed on trial, as pledges of room. If it
 * falls short it may keep them and gather more, but only one gang in a partition does so at a time,
 * so no two ever wait for each other's room. The rest are benched until something has changed.
 */
final class Gangs {
  /** A gang that has gathered in vain stands back for this fraction of the time that it had. */
  private static final int STAND_BACK_DIVISOR = 10;

  private final State state;
  private final AskTable table;
  private final Holding holding;
  private final IntHashSet benched = new IntHashSet();
  private final IntArrayList trial = new IntArrayList();

  /** Set when a gatherer has finished, so that the benched gangs get their turn at once. */
  private boolean turnIsFree;

  Gangs(State state, Holding holding) {
    this.state = state;
    this.table = state.askTable;
    this.holding = holding;
  }

  /** Serves a gang that has won a node. */
  void serve(Claim claim, int ask, int node) {
    Partition partition = claim.partition;
    if (partition.gatherer == ask) {
      pledge(claim, ask, node, partition.pledges);
      return;
    }
    boolean mayGather = mayGather(ask);
    if (mayGather || mightFit(ask)) {
      mayGather &= placeOnTrial(claim, ask, node);
    }
    if (trial.size() == table.count(ask)) {
      commit(claim, ask, trial);
    } else if (mayGather) {
      startGathering(ask);
      partition.pledges.addAll(trial);
      trial.clear();
    } else {
      release(ask, trial, 0);
      bench(ask);
    }
  }

  /** Makes a gang its partition's gatherer if it can be. Returns whether it is. */
  boolean gathers(int ask) {
    if (mayGather(ask)) {
      startGathering(ask);
    }
    return partitionOf(ask).gatherer == ask;
  }

  /** Grants a gatherer that is complete, or wakes benched gangs. Returns whether it did either. */
  boolean serveNext() {
    for (Partition partition : state.partitions.all) {
      int ask = partition.gatherer;
      if (ask != NONE && partition.pledges.size() == table.count(ask)) {
        stopGathering(partition);
        commit(state.claimOfAsk(ask), ask, partition.pledges);
        return true;
      }
    }
    if (turnIsFree) {
      turnIsFree = false;
      retryBenched();
      return true;
    }
    return false;
  }

  /** The planner's tick. */
  void review() {
    for (Partition partition : state.partitions.all) {
      int ask = partition.gatherer;
      if (ask == NONE) {
        continue;
      }
      // Room is no use to a gang that its limits hold back.
      boolean limited =
          table.held(ask) == partition.pledges.size()
              && table.held(ask) < table.count(ask)
              && !state.tree.allows(state.claimOfAsk(ask), state.sizeOfAsk(ask));
      if (state.timers.now() >= partition.gatheringEnds) {
        standBack(partition);
      } else if (limited || !couldFit(ask)) {
        giveUp(partition);
      } else {
        state.planner.wakeAt(partition.gatheringEnds);
      }
    }
    retryBenched();
  }

  /** Has the gatherer, if any, let its room go and keep out of the way for a while. */
  void standBack(Partition partition) {
    int ask = partition.gatherer;
    if (ask != NONE) {
      giveUp(partition);
      table.deadline(ask, state.timers.after(holding.gangMillis() / STAND_BACK_DIVISOR));
      // Asks that are not gangs get the room first, or two gangs could pass it back and forth.
      partition.nextGathering = state.timers.after(Planner.TICK_MILLIS);
      state.planner.wakeAt(partition.nextGathering);
    }
  }

  void giveUp(Partition partition) {
    int ask = partition.gatherer;
    if (ask != NONE) {
      state.asks.releaseSurplus(ask, 0);
      stopGathering(partition);
    }
  }

  /** Follows a change of a gang's count. */
  void settle(Partition partition, int ask, int wanted) {
    if (wanted == 0) {
      leave(partition, ask);
    }
  }

  /** Forgets that an ask is benched or gathering. It holds nothing, and is about to be settled. */
  void unbench(int ask) {
    leave(partitionOf(ask), ask);
  }

  void trim(int ask, int keep) {
    Partition partition = partitionOf(ask);
    if (partition.gatherer == ask) {
      release(ask, partition.pledges, keep);
    }
  }

  void releaseOn(int node) {
    for (Partition partition : state.partitions.all) {
      releaseOn(node, partition);
    }
  }

  void releaseIfFor(Application application, int node) {
    for (Partition partition : state.partitions.all) {
      if (partition.gatherer != NONE && state.applicationOfAsk(partition.gatherer) == application) {
        releaseOn(node, partition);
      }
    }
  }

  /** How many members the nodes could hold if no worker ran, counting no further than need be. */
  long places(int ask, boolean besideMasters) {
    Claim claim = state.claimOfAsk(ask);
    long[] size = state.sizeOfAsk(ask);
    long places = 0;
    for (int node = 0; node < state.nodeTable.extent() && places < table.count(ask); node++) {
      if (state.nodeTable.takesWork(node)
          && claim.partition.reaches(state.partitions.ofNode(node))
          && !state.exclusions.excludes(claim.application, node)) {
        places +=
            besideMasters
                ? state.room.countBesideMasters(node, size)
                : state.room.countWhenEmpty(node, size);
      }
    }
    return places;
  }

  /** Whether the nodes and the ceilings would hold the whole gang once the workers had ended. */
  private boolean couldFit(int ask) {
    QueueShare leaf = state.claimOfAsk(ask).user.leaf;
    long[] whole = Vector.sum(leaf.masters.amounts, state.sizeOfAsk(ask), table.count(ask));
    for (QueueShare queue = leaf; queue != null; queue = queue.parent) {
      if (queue.ceiling != null && !Vector.within(whole, queue.ceiling, state.advice.counted)) {
        return false;
      }
    }
    return places(ask, true) >= table.count(ask);
  }

  /** Pledges members until the gang is whole or cannot go on. Returns false if a limit stops it. */
  private boolean placeOnTrial(Claim claim, int ask, int node) {
    while (node != NONE) {
      pledge(claim, ask, node, trial);
      if (trial.size() == table.count(ask)) {
        break;
      }
      if (!state.tree.allows(claim, state.sizeOfAsk(ask))) {
        return false;
      }
      node = state.placement.choose(claim, ask, false);
    }
    state.asks.unpark(ask);
    return true;
  }

  private void pledge(Claim claim, int ask, int node, IntArrayList pledges) {
    hold(ask, state.containers.takeRoom(claim, ask, node), 1);
    pledges.addInt(node);
    state.reservations.trim(ask, table.count(ask));
    state.tree.publish(claim);
  }

  private void commit(Claim claim, int ask, IntArrayList pledges) {
    for (int i = 0; i < pledges.size(); i++) {
      hold(ask, payer(ask, pledges.getInt(i)), -1);
    }
    for (int i = 0; i < pledges.size(); i++) {
      state.containers.grant(claim, ask, pledges.getInt(i));
    }
    state.planner.granted(claim, ask);
    state.asks.settle(claim, ask, true);
    pledges.clear();
  }

  private void release(int ask, IntArrayList pledges, int keep) {
    while (pledges.size() > keep) {
      unpledge(ask, pledges.popInt());
    }
  }

  private void releaseOn(int node, Partition partition) {
    for (int i = partition.pledges.size() - 1; i >= 0; i--) {
      if (partition.pledges.getInt(i) == node) {
        partition.pledges.fastUnorderedRemove(i);
        unpledge(partition.gatherer, node);
      }
    }
  }

  private void unpledge(int ask, int node) {
    Claim payer = payer(ask, node);
    state.asks.hold(ask, payer, -1);
    state.room.giveBack(payer, node, state.sizeOfAsk(ask));
    state.tree.publish(payer);
  }

  /** Pledged room does not count towards the payer's user limit, so that may now bind or not. */
  private void hold(int ask, Claim payer, int delta) {
    state.asks.hold(ask, payer, delta);
    state.tree.publishSoon(payer);
  }

  private Claim payer(int ask, int node) {
    return state.applicationOfAsk(ask).claim(state.nodeTable.partition(node));
  }

  private boolean mayGather(int ask) {
    return partitionOf(ask).gatherer == NONE
        && state.timers.now() >= table.deadline(ask)
        && state.timers.now() >= partitionOf(ask).nextGathering
        && couldFit(ask);
  }

  /** A quick test, by the totals, that spares most hopeless trials. */
  private boolean mightFit(int ask) {
    long[] size = state.sizeOfAsk(ask);
    for (int type : state.advice.counted) {
      long available = 0;
      for (Partition partition : state.partitions.all) {
        available += partitionOf(ask).reaches(partition) ? partition.totals.available.get(type) : 0;
      }
      if (size[type] * table.count(ask) > Math.max(0, available)) {
        return false;
      }
    }
    return true;
  }

  private void startGathering(int ask) {
    Partition partition = partitionOf(ask);
    partition.gatherer = ask;
    partition.gatheringEnds = state.timers.after(holding.gangMillis());
    state.planner.wakeAt(partition.gatheringEnds);
  }

  private void stopGathering(Partition partition) {
    partition.gatherer = NONE;
    turnIsFree = true;
  }

  private void leave(Partition partition, int ask) {
    if (partition.gatherer == ask) {
      stopGathering(partition);
    }
    if (benched.remove(ask)) {
      table.benched(ask, false);
    }
  }

  private void bench(int ask) {
    benched.add(ask);
    state.asks.bench(ask, true);
  }

  private void retryBenched() {
    if (benched.isEmpty()) {
      return;
    }
    for (int ask : benched.stream().mapToInt(Integer::intValue).toArray()) {
      if (table.deadline(ask) > state.timers.now()) {
        state.planner.wakeAt(table.deadline(ask));
      }
      if (partitionOf(ask).gatherer == NONE || mightFit(ask)) {
        benched.remove(ask);
        state.asks.bench(ask, false);
      }
    }
  }

  private Partition partitionOf(int ask) {
    return state.partitions.all[table.partition(ask)];
  }
}
