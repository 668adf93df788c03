package dev.heddle.core;

import static dev.heddle.core.NodeTable.ACTIVE;
import static dev.heddle.core.NodeTable.GONE;
import static dev.heddle.core.NodeTable.SUSPECT;
import static dev.heddle.core.RowTable.NONE;

import org.agrona.collections.Int2ObjectHashMap;

/** A node's life: active, suspect when it falls silent, and lost when it stays so. */
final class Nodes {
  private static final int ABORTED = -100;

  private final State state;
  private final NodeTable table;
  private final Asks asks;
  private final Offers offers;
  private final Containers containers;
  private final Int2ObjectHashMap<Timers.Timer> silenceTimers = new Int2ObjectHashMap<>();

  Nodes(State state, Asks asks, Offers offers, Containers containers) {
    this.state = state;
    this.table = state.nodes;
    this.asks = asks;
    this.offers = offers;
    this.containers = containers;
  }

  int add(String hostName, String rackName, long[] capacity) {
    check(hostName, rackName, capacity);
    Location host = state.locations.retain(hostName);
    Location rack = state.locations.retain(rackName);
    int node = table.create(host.id, rack.id, capacity, state.timers.now());
    join(host, node);
    join(rack, node);
    countCapacity(node, 1);
    activate(node);
    return node;
  }

  void heard(int node) {
    table.lastHeard(node, state.timers.now());
    if (table.state(node) == SUSPECT) {
      activate(node);
      state.listener.nodeRecovered(node);
    }
  }

  void remove(int node, String diagnostics) {
    if (table.state(node) == ACTIVE) {
      deactivate(node);
    }
    while (table.containers(node) != NONE) {
      int container = table.containers(node);
      Application application = state.tree.application(state.containers.application(container));
      containers.complete(application, container, ABORTED, diagnostics);
    }
    Timers.cancel(silenceTimers.remove(node));
    leave(state.locations.get(table.host(node)), node);
    leave(state.locations.get(table.rack(node)), node);
    countCapacity(node, -1);
    table.state(node, GONE);
    table.free(node);
  }

  private void check(String host, String rack, long[] capacity) {
    Locations.checkName(host);
    Locations.checkName(rack);
    if (Location.isRack(host) || host.equals(Scheduler.ANYWHERE) || !Location.isRack(rack)) {
      throw new RefusedException(
          "a rack's name starts with / and a host's does not: host '%s', rack '%s'"
              .formatted(host, rack));
    }
    for (long amount : capacity) {
      if (amount < 0 || amount > Limits.AMOUNT) {
        throw new RefusedException(
            "a node may offer 0 to %d of a resource, not %d".formatted(Limits.AMOUNT, amount));
      }
    }
    if (table.isFull()) {
      throw new RefusedException("the cluster has its limit of " + Limits.NODES + " nodes");
    }
  }

  private void activate(int node) {
    table.state(node, ACTIVE);
    countAvailable(node, 1);
    offers.gainedRoom(node);
    long deadline = state.timers.after(state.timeouts.nodeSuspect());
    Timers.cancel(silenceTimers.put(node, state.timers.start(deadline, () -> checkSilence(node))));
  }

  private void deactivate(int node) {
    table.state(node, SUSPECT);
    countAvailable(node, -1);
    offers.withdraw(node);
  }

  private long checkSilence(int node) {
    long now = state.timers.now();
    long suspectAt = Timeouts.after(table.lastHeard(node), state.timeouts.nodeSuspect());
    long lostAt = Timeouts.after(table.lastHeard(node), state.timeouts.nodeExpiry());
    if (now < suspectAt) {
      return suspectAt;
    }
    if (now < lostAt) {
      deactivate(node);
      state.listener.nodeSuspected(node);
      return lostAt;
    }
    remove(node, "Container released on a lost node");
    state.listener.nodeExpired(node);
    return Timeouts.NEVER;
  }

  private void join(Location location, int node) {
    boolean first = !location.isPresent();
    location.add(node);
    if (first) {
      asks.presenceChanged(location);
    }
  }

  private void leave(Location location, int node) {
    location.remove(node);
    if (!location.isPresent()) {
      asks.presenceChanged(location);
    }
    state.locations.release(location);
  }

  private void countCapacity(int node, int sign) {
    for (int type = 0; type < state.types; type++) {
      state.totals.capacity[type] += sign * table.capacity(node, type);
    }
    state.totals.capacityChanged(state.timers);
  }

  private void countAvailable(int node, int sign) {
    for (int type = 0; type < state.types; type++) {
      state.totals.available[type] += sign * table.available(node, type);
    }
  }
}
