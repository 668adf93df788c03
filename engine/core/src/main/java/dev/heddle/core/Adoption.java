package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

import java.util.HashSet;
import java.util.Set;
import org.agrona.collections.Int2ObjectHashMap;

/** Takes over the containers that an earlier scheduler granted, as their nodes report them. */
final class Adoption {
  private final State state;
  private final ContainerTable table;

  /** By application, the keys of containers that were released before their nodes came back. */
  private final Int2ObjectHashMap<Set<Long>> released = new Int2ObjectHashMap<>();

  private boolean underWay;

  Adoption(State state) {
    this.state = state;
    this.table = state.containerTable;
  }

  boolean isUnderWay() {
    return underWay;
  }

  void setUnderWay(boolean value) {
    underWay = value;
    released.clear();
    state.planner.wake();
  }

  void noteRelease(Application application, long key) {
    if (underWay) {
      Set<Long> keys = released.computeIfAbsent(application.number, unused -> new HashSet<>());
      if (keys.size() < Limits.ROWS_PER_APPLICATION) {
        keys.add(key);
      }
    }
  }

  /** The node's room is taken even if that leaves less than none: the container is there. */
  void adopt(Application application, int node, Survivor survivor) {
    state.requests.checkLength(survivor.size());
    long key = ContainerTable.keyOf(survivor.attempt(), survivor.sequence());
    if (key == 0 || table.isFull() || state.residents.find(node, application.number, key) != NONE) {
      throw new RefusedException("the container is known already, or there is no row for it");
    }
    for (long amount : survivor.size()) {
      if (amount < 0 || amount > Limits.AMOUNT) {
        throw new RefusedException("the container's size is out of range");
      }
    }
    int shape = state.room.shapeOf(survivor.size());
    int container = table.create(application.number, key, node, shape, state.timers.now());
    table.askedAs(container, survivor.priority(), survivor.requestId(), survivor.master());
    table.state(container, ContainerTable.RUNNING);
    Claim claim = state.memberships.claim(application, state.partitions.ofNode(node));
    state.room.occupy(claim, node, table.size(container));
    state.tree.publish(claim);
    state.containers.enrol(application, node, key, container);
    if (survivor.master()) {
      state.nodeTable.addHeldByMasters(node, table.size(container), 1);
      state.exclusions.masterPlaced(application, node);
    } else {
      table.telling(container, ContainerTable.GRANT_SENT);
    }
    state.listener.containerAdopted(state.view.of(container));
    Set<Long> keys = released.get(application.number);
    if (keys != null && keys.remove(key)) {
      state.containers.stop(application, container, StopReason.RELEASED);
    }
  }

  /** Tells a master of the end of a container that takes no room here. */
  void reportGone(Application application, long key, int node, int exitStatus, String diagnostics) {
    if (table.isFull()) {
      throw new RefusedException(
          "the cluster has its limit of " + Limits.CONTAINERS + " containers");
    }
    int shape = state.room.shapeOf(state.requests.normalized(new long[state.types]));
    int container = table.create(application.number, key, node, shape, state.timers.now());
    table.askedAs(container, 0, 0, false);
    table.telling(container, ContainerTable.GRANT_SENT);
    table.residence(container, NONE);
    table.rosterPosition(container, application.containers.add(container));
    application.containers.countDeparture();
    table.outcome(container, exitStatus, diagnostics);
    state.masters.completed(application, container);
  }
}
