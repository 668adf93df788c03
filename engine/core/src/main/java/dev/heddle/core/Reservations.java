package dev.heddle.core;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** The reserved nodes. {@link Starvation} and {@link Preemption} decide which they are. */
final class Reservations {
  private final State state;
  private final NodeTable nodes;
  private final Holding holding;
  private final Int2ObjectHashMap<Reservation> byNode = new Int2ObjectHashMap<>();
  private final Int2ObjectHashMap<Set<Reservation>> byAsk = new Int2ObjectHashMap<>();
  private final ArrayDeque<Reservation> maybeReady = new ArrayDeque<>();

  /** The same, side by side, in no order. */
  final List<Reservation> all = new ArrayList<>();

  Reservations(State state, Holding holding) {
    this.state = state;
    this.nodes = state.nodeTable;
    this.holding = holding;
  }

  @Nullable Reservation on(int node) {
    return byNode.get(node);
  }

  /** An ask's reservations, oldest first. */
  Set<Reservation> of(int ask) {
    return byAsk.getOrDefault(ask, Set.of());
  }

  boolean mayReserveMore(Partition partition) {
    return holding.reservedPercent() > 0
        && partition.reservedNodes < Math.max(1, partition.nodes * holding.reservedPercent() / 100);
  }

  Reservation reserve(int ask, int node, int count, boolean preempting) {
    Reservation reservation = new Reservation(node, ask, state.claimOfAsk(ask));
    reservation.preempting = preempting;
    reservation.claim.partition.reservedNodes += preempting ? 0 : 1;
    byNode.put(node, reservation);
    reservation.position = all.size();
    all.add(reservation);
    byAsk.computeIfAbsent(ask, unused -> new LinkedHashSet<>()).add(reservation);
    nodes.reserved(node, true);
    state.offers.withdraw(node);
    recount(reservation, count);
    recheck(reservation);
    state.listener.nodeReserved(node, reservation.claim.number());
    return reservation;
  }

  void recount(Reservation reservation, int count) {
    int delta = count - reservation.count;
    reservation.count = count;
    reservation.claim.charge(state.sizeOfAsk(reservation.ask), delta);
    state.asks.hold(reservation.ask, reservation.claim, delta);
    state.tree.publish(reservation.claim);
  }

  void gainedRoom(int node) {
    Reservation reservation = on(node);
    if (reservation != null) {
      recheck(reservation);
    }
  }

  void recheck(Reservation reservation) {
    if (!reservation.queued) {
      reservation.queued = true;
      maybeReady.add(reservation);
    }
  }

  /** Grants what one reservation has room for by now. Returns false if none needed a look. */
  boolean serveNext() {
    Reservation reservation = maybeReady.poll();
    if (reservation == null) {
      return false;
    }
    reservation.queued = false;
    state.steps.add(1);
    if (reservation.count > 0 && !state.placement.mayUse(reservation.ask, reservation.node)) {
      drop(reservation);
    } else if (reservation.count > 0 && isReady(reservation)) {
      recount(reservation, reservation.count - 1);
      boolean last = reservation.count == 0;
      if (last) {
        end(reservation);
      } else {
        recheck(reservation);
      }
      state.planner.serve(reservation.claim, reservation.ask, reservation.node);
      if (last) {
        state.room.gained(reservation.node);
      }
    }
    return true;
  }

  void drop(Reservation reservation) {
    recount(reservation, 0);
    end(reservation);
    state.room.gained(reservation.node);
  }

  void dropAll() {
    List.copyOf(all).forEach(this::drop);
  }

  void dropOn(int node) {
    Reservation reservation = on(node);
    if (reservation != null) {
      drop(reservation);
    }
  }

  void dropIfFor(Application application, int node) {
    Reservation reservation = on(node);
    if (reservation != null && reservation.claim.application == application) {
      drop(reservation);
    }
  }

  /** Gives up an ask's reservations until no more than this many containers are held for it. */
  void trim(int ask, int keep) {
    if (state.askTable.held(ask) <= keep) {
      return;
    }
    List<Reservation> own = List.copyOf(of(ask));
    for (int i = own.size() - 1; i >= 0 && state.askTable.held(ask) > keep; i--) {
      int left = own.get(i).count - (state.askTable.held(ask) - keep);
      if (left > 0) {
        recount(own.get(i), left);
      } else {
        drop(own.get(i));
      }
    }
  }

  void victimGone(int node, int container) {
    Reservation reservation = on(node);
    if (reservation != null) {
      reservation.victims.fastUnorderedRemoveInt(container);
    }
  }

  /** Withdraws a container's warning, unless it is being stopped anyway. */
  void reprieve(int container) {
    if (!state.containerTable.isStopping(container)) {
      state.containers.markLeaving(container, false);
      state.masters.tell(state.applicationOfContainer(container), container, Notices.REPRIEVE);
    }
  }

  /** Whether the node has the room, and the queues are under their ceilings with this charged. */
  private boolean isReady(Reservation reservation) {
    long[] size = state.sizeOfAsk(reservation.ask);
    for (QueueShare queue = reservation.claim.user.leaf; queue != null; queue = queue.parent) {
      if (queue.ceiling != null && !queue.isWithin(queue.ceiling, state.advice.counted)) {
        return false;
      }
    }
    return state.room.fits(reservation.node, size) && state.containerTable.takesGrants();
  }

  private void end(Reservation reservation) {
    reservation.claim.partition.reservedNodes -= reservation.preempting ? 0 : 1;
    byNode.remove(reservation.node);
    Reservation last = all.remove(all.size() - 1);
    if (last != reservation) {
      last.position = reservation.position;
      all.set(last.position, last);
    }
    Set<Reservation> siblings = of(reservation.ask);
    siblings.remove(reservation);
    if (siblings.isEmpty()) {
      byAsk.remove(reservation.ask);
    }
    nodes.reserved(reservation.node, false);
    for (int i = 0; i < reservation.victims.size(); i++) {
      reprieve(reservation.victims.getInt(i));
    }
    state.planner.wake();
    state.listener.nodeUnreserved(reservation.node);
  }
}
