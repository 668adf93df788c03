package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Takes containers from leaves above their entitlement for a leaf that stays within its own: choose
 * a node, choose victims on it, reserve it, warn, wait, check again, kill. Its laws are in {@code
 * docs/scheduling.md}.
 */
final class Preemption {
  // What one tick may do.
  private static final int MAX_STEPS = 50_000;
  private static final int MAX_ASKS_PER_LEAF = 32;
  private static final int MAX_STUCK_ASKS = 256;
  private static final int PLANS_COMPARED = 8;

  /**
   * With this many nodes reserved, so many more are needed that the first that will do is taken.
   */
  private static final int STORM = 256;

  /** How long a node has to confirm the kills before it is let go. */
  private static final long CONFIRM_MILLIS = 120_000;

  private final State state;
  private final AskTable asks;
  private final ContainerTable containers;
  private final long[] sought = new long[Shapes.MAX_WORDS];
  private long stepLimit;

  /** Where the next tick starts, so that a spent budget does not always miss the same leaves. */
  private int queueCursor;

  /** How many stuck asks have yet to be looked at in this round. */
  private int stuckLeft;

  /** When a leaf will next have waited long enough. */
  private long nextStarved = Timeouts.NEVER;

  Preemption(State state) {
    this.state = state;
    this.asks = state.askTable;
    this.containers = state.containerTable;
  }

  /** Takes whether anything has changed since the last tick. */
  void review(boolean changed) {
    for (int i = state.reservations.all.size() - 1; i >= 0; i--) {
      // Stopping a victim may cancel its growth, and that growth's reservation.
      if (i < state.reservations.all.size() && state.reservations.all.get(i).preempting) {
        follow(state.reservations.all.get(i));
      }
    }
    if (state.advice.preemptionGrace == Timeouts.NEVER || state.adoption.isUnderWay()) {
      return;
    }
    boolean newlyStarved = state.timers.now() >= nextStarved;
    nextStarved = Timeouts.NEVER;
    stepLimit = state.steps.count() + MAX_STEPS;
    List<Queue> queues = state.queues.all;
    for (int left = queues.size(); left > 0 && hasBudget(); left--) {
      queueCursor = (queueCursor + 1) % queues.size();
      for (QueueShare share : queues.get(queueCursor).shares) {
        if (share.leaf && isStarved(share)) {
          relieve(share);
        }
      }
    }
    reviewStuck(changed || newlyStarved);
    if (!hasBudget()) {
      state.planner.wake();
    }
  }

  private boolean hasBudget() {
    return state.steps.count() < stepLimit;
  }

  private boolean isStarved(QueueShare leaf) {
    Optional<Duration> wait = Optional.empty();
    if (leaf.activeUsers > 0) {
      Vector entitlement = new Vector(state.entitlements.of(leaf));
      wait =
          state.advice.ask(
              policy -> policy.preemptAfter(leaf, leaf.partition.totals, entitlement), wait);
    }
    if (wait.isEmpty()) {
      leaf.starvedSince = Timeouts.NEVER;
      return false;
    }
    leaf.starvedSince = Math.min(leaf.starvedSince, state.timers.now());
    long seconds = Math.max(0, Math.min(wait.get().toSeconds(), Integer.MAX_VALUE));
    long due = Timeouts.after(leaf.starvedSince, seconds * 1_000 + wait.get().toMillisPart());
    if (state.timers.now() < due) {
      state.planner.wakeAt(due);
      nextStarved = Math.min(nextStarved, due);
    }
    return state.timers.now() >= due;
  }

  /** Goes through the leaf's asks in rank order, setting each aside once it is dealt with. */
  private void relieve(QueueShare leaf) {
    IntArrayList setAside = new IntArrayList();
    while (setAside.size() < MAX_ASKS_PER_LEAF && hasBudget()) {
      long[] entitlement = state.entitlements.of(leaf);
      state.shapes.fill(sought);
      for (int type : state.advice.counted) {
        state.shapes.restrict(sought, type, entitlement[type] - leaf.get(type));
      }
      int ask = state.tree.best(leaf, sought, true);
      if (ask == NONE) {
        break;
      }
      if (!planFor(ask)) {
        setAside.addInt(ask);
        state.asks.bench(ask, true);
      }
    }
    setAside.forEachInt(ask -> state.asks.bench(ask, false));
  }

  /** Takes them in turn, over as many ticks as a whole round needs. */
  private void reviewStuck(boolean changed) {
    RowQueue stuck = state.asks.stuck;
    stuckLeft = changed || stuckLeft == 0 ? stuck.size() : Math.min(stuckLeft, stuck.size());
    for (int left = MAX_STUCK_ASKS;
        left > 0 && stuckLeft > 0 && stuck.size() > 0 && hasBudget();
        left--, stuckLeft--) {
      int ask = stuck.oldest();
      stuck.remove(ask);
      stuck.add(ask);
      Claim claim = state.claimOfAsk(ask);
      if (isStarved(claim.user.leaf) && !state.tree.isOverLimit(claim.user)) {
        planFor(ask);
      }
    }
    if (stuckLeft > 0) {
      state.planner.wakeAt(state.timers.after(Planner.TICK_MILLIS));
    }
  }

  /** Returns whether it reserved a node for the ask. */
  private boolean planFor(int ask) {
    Claim claim = state.claimOfAsk(ask);
    boolean aboutToBeServed =
        asks.standing(ask) == AskTable.CONTENDING
            && claim.partition.reach.isPlaceable(asks.shape(ask))
            && state.tree.underCeilings(claim, state.sizeOfAsk(ask));
    // A gang could not use room until it had all of it, so nothing is killed for one.
    if (aboutToBeServed || asks.kind(ask) == AskTable.GANG) {
      return false;
    }
    // Waiting for a node to empty is no longer good enough.
    Reservation waiting = patientReservationOf(ask);
    if (waiting != null) {
      state.reservations.recount(waiting, 0);
    }
    int most = entitledCount(ask, asks.count(ask) - asks.held(ask));
    VictimPlan plan = null;
    if (most > 0 && !unseatGatherer(claim)) {
      plan = bestPlan(ask, most, container -> !containers.isMaster(container));
      if (plan == null && hasBudget()) {
        plan = bestPlan(ask, 1, container -> true);
      }
    }
    if (waiting != null) {
      state.reservations.recount(waiting, 1);
    }
    if (plan == null) {
      return false;
    }
    if (waiting != null) {
      state.reservations.drop(waiting);
    }
    warn(ask, plan);
    return true;
  }

  private @Nullable Reservation patientReservationOf(int ask) {
    for (Reservation reservation : state.reservations.of(ask)) {
      if (!reservation.preempting) {
        return reservation;
      }
    }
    return null;
  }

  /** Idle room that a gang holds beyond its leaf's entitlement is cheaper than any victim. */
  private boolean unseatGatherer(Claim starved) {
    Partition partition = starved.partition;
    if (partition.gatherer == NONE || partition.pledges.isEmpty()) {
      return false;
    }
    QueueShare leaf = state.claimOfAsk(partition.gatherer).user.leaf;
    if (leaf == starved.user.leaf
        || leaf.isWithin(state.entitlements.of(leaf), state.advice.counted)) {
      return false;
    }
    state.gangs.standBack(partition);
    state.planner.wake();
    return true;
  }

  /** How many of these containers the ask's leaf could add and stay within its entitlement. */
  private int entitledCount(int ask, int wanted) {
    QueueShare leaf = state.claimOfAsk(ask).user.leaf;
    long[] entitlement = state.entitlements.of(leaf);
    long[] size = state.sizeOfAsk(ask);
    UserShare user = state.claimOfAsk(ask).user;
    double userShare = state.advice.userLimit(leaf) * user.weight;
    long count = wanted;
    for (int type : state.advice.counted) {
      long room = entitlement[type] - leaf.get(type);
      if (room < 0) {
        return 0;
      }
      if (size[type] > 0) {
        double userRoom = userShare * leaf.partition.totals.get(type) - user.get(type);
        count = Math.min(count, room / size[type]);
        count = (long) Math.min((double) count, Math.floor(userRoom / size[type] + 1e-9) + 1);
      }
    }
    return (int) Math.max(0, count);
  }

  private @Nullable VictimPlan bestPlan(int ask, int most, IntPredicate mayTake) {
    @Nullable VictimPlan[] best = {null};
    int[] plansLeft = {state.reservations.all.size() < STORM ? PLANS_COMPARED : 1};
    state.placement.forEachUsable(
        ask,
        node -> {
          Reservation other = state.reservations.on(node);
          VictimPlan plan =
              other != null && other.preempting
                  ? null
                  : VictimPlan.make(state, ask, node, most, mayTake);
          if (plan != null) {
            best[0] = best[0] == null || plan.beats(best[0]) ? plan : best[0];
            plansLeft[0]--;
          }
          return plansLeft[0] > 0 && hasBudget();
        });
    return best[0];
  }

  private void warn(int ask, VictimPlan plan) {
    state.reservations.dropOn(plan.node());
    Reservation reservation = state.reservations.reserve(ask, plan.node(), plan.count(), true);
    reservation.deadline = state.timers.after(state.advice.preemptionGrace);
    state.planner.wakeAt(reservation.deadline);
    for (int container : plan.victims()) {
      Application owner = state.applicationOfContainer(container);
      reservation.victims.addInt(container);
      state.containers.markLeaving(container, true);
      if (containers.isMaster(container) && owner.attemptRunning) {
        containers.telling(container, ContainerTable.GRANT_SENT);
      }
      state.masters.tell(owner, container, Notices.WARNING);
      state.listener.containerWarned(state.view.of(container), reservation.claim.number());
    }
  }

  private void follow(Reservation reservation) {
    if (state.timers.now() < reservation.deadline) {
      state.planner.wakeAt(reservation.deadline);
    } else if (reservation.killed) {
      state.reservations.drop(reservation);
    } else {
      kill(reservation);
    }
  }

  /** Much may have changed during the grace, so the plan is made again, among those warned. */
  private void kill(Reservation reservation) {
    int ask = reservation.ask;
    Set<Integer> warned = new LinkedHashSet<>(reservation.victims);
    warned.forEach(victim -> state.containers.markLeaving(victim, containers.isStopping(victim)));
    int wanted = reservation.count;
    state.reservations.recount(reservation, 0);
    VictimPlan plan =
        state.advice.failed || !state.placement.mayUse(ask, reservation.node)
            ? null
            : VictimPlan.make(
                state, ask, reservation.node, entitledCount(ask, wanted), warned::contains);
    if (plan == null) {
      state.reservations.drop(reservation);
      return;
    }
    state.reservations.recount(reservation, plan.count());
    reservation.victims.clear();
    reservation.killed = true;
    reservation.deadline = state.timers.after(CONFIRM_MILLIS);
    state.planner.wakeAt(reservation.deadline);
    for (int container : plan.victims()) {
      Application owner = state.applicationOfContainer(container);
      state.containers.stop(owner, container, StopReason.PREEMPTED);
      state.listener.containerPreempted(state.view.of(container), reservation.claim.number());
    }
    warned.forEach(state.reservations::reprieve);
  }
}
