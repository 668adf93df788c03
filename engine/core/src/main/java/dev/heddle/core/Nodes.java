package dev.heddle.core;

import static dev.heddle.core.NodeTable.ACTIVE;
import static dev.heddle.core.NodeTable.GONE;
import static dev.heddle.core.NodeTable.SUSPECT;

import java.util.function.Predicate;
import org.agrona.collections.Int2ObjectHashMap;

/** A node's life: active, suspect when it falls silent, and lost when it stays so. */
final class Nodes {
  private static final int ABORTED = -100;

  private final State state;
  private final NodeTable table;
  private final Int2ObjectHashMap<Timers.Timer> silenceTimers = new Int2ObjectHashMap<>();
  private final Int2ObjectHashMap<String> names = new Int2ObjectHashMap<>();

  Nodes(State state) {
    this.state = state;
    this.table = state.nodeTable;
  }

  int live(int node) {
    if (!table.isLive(node)) {
      throw new RefusedException("node " + node + " is not in the cluster");
    }
    return node;
  }

  String name(int node) {
    return names.getOrDefault(node, "");
  }

  int add(String name, String hostName, String rackName, String label, long[] capacity) {
    check(hostName, rackName);
    check(capacity);
    Partition partition = state.partitions.declare(label);
    Location host = state.locations.retain(hostName);
    Location rack = state.locations.retain(rackName);
    int node = table.create(host.id, rack.id, partition.index, state.timers.now());
    names.put(node, name);
    partition.nodes++;
    setCapacity(node, capacity);
    long[] smallest = state.requests.normalized(new long[state.types]);
    state.residents.open(node, state.room.countWhenEmpty(node, smallest));
    join(host, node);
    join(rack, node);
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

  void close(int node, boolean closed) {
    if (closed != table.closed(node)) {
      change(node, () -> table.closed(node, closed));
    }
  }

  void resize(int node, long[] capacity) {
    check(capacity);
    change(node, () -> setCapacity(node, capacity));
  }

  boolean awaitsStarts(int node) {
    for (int index = state.residents.count(node) - 1; index >= 0; index--) {
      if (state.containerTable.state(state.residents.get(node, index)) == ContainerTable.GRANTED) {
        return true;
      }
    }
    return false;
  }

  void rejoin(int node, Predicate<ContainerView> held, String diagnostics) {
    ContainerTable containers = state.containerTable;
    for (int index = state.residents.count(node) - 1; index >= 0; index--) {
      int container = state.residents.get(node, index);
      int was = containers.state(container);
      // An unstarted one may yet be started, and a node answers every order to stop.
      boolean started = was != ContainerTable.GRANTED && !containers.isStopping(container);
      if (was == ContainerTable.STOP_SENT) {
        containers.state(container, ContainerTable.STOP_UNSENT);
        state.orders.add(container);
      } else if (started && !held.test(state.view.of(container))) {
        Application owner = state.applicationOfContainer(container);
        state.containers.complete(owner, node, index, ABORTED, diagnostics);
      } else if (was == ContainerTable.RESIZE_SENT) {
        containers.state(container, ContainerTable.RESIZE_UNSENT);
        state.orders.add(container);
      }
    }
  }

  void remove(int node, String diagnostics) {
    change(node, () -> table.state(node, SUSPECT));
    for (int count = state.residents.count(node); count > 0; count--) {
      Application owner = state.applicationOfContainer(state.residents.get(node, count - 1));
      state.containers.complete(owner, node, count - 1, ABORTED, diagnostics);
    }
    Timers.cancel(silenceTimers.remove(node));
    names.remove(node);
    leave(state.locations.get(table.host(node)), node);
    leave(state.locations.get(table.rack(node)), node);
    setCapacity(node, new long[state.types]);
    state.partitions.ofNode(node).nodes--;
    table.state(node, GONE);
    table.free(node);
  }

  private void check(String host, String rack) {
    Locations.checkName(host);
    Locations.checkName(rack);
    if (Location.isRack(host) || host.equals(Scheduler.ANYWHERE) || !Location.isRack(rack)) {
      throw new RefusedException(
          "a rack's name starts with / and a host's does not: host '%s', rack '%s'"
              .formatted(host, rack));
    }
    if (table.isFull()) {
      throw new RefusedException("the cluster has its limit of " + Limits.NODES + " nodes");
    }
  }

  private void check(long[] capacity) {
    state.requests.checkLength(capacity);
    for (long amount : capacity) {
      if (amount < 0 || amount > Limits.AMOUNT) {
        throw new RefusedException(
            "a node may offer 0 to %d of a resource, not %d".formatted(Limits.AMOUNT, amount));
      }
    }
  }

  /** Takes a node's room off offer, changes the node, and offers what it then has. */
  private void change(int node, Runnable change) {
    state.reservations.dropOn(node);
    state.gangs.releaseOn(node);
    state.offers.withdraw(node);
    countAvailable(node, -1);
    change.run();
    countAvailable(node, 1);
    state.room.gained(node);
    state.planner.wake();
  }

  private void activate(int node) {
    change(node, () -> table.state(node, ACTIVE));
    long deadline = state.timers.after(state.timeouts.nodeSuspect());
    Timers.cancel(silenceTimers.put(node, state.timers.start(deadline, () -> checkSilence(node))));
  }

  private long checkSilence(int node) {
    long suspectAt = Timeouts.after(table.lastHeard(node), state.timeouts.nodeSuspect());
    return state.timers.now() < suspectAt ? suspectAt : fellSilent(node);
  }

  private long fellSilent(int node) {
    long lostAt = Timeouts.after(table.lastHeard(node), state.timeouts.nodeExpiry());
    if (state.timers.now() < lostAt) {
      change(node, () -> table.state(node, SUSPECT));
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
      state.asks.presenceChanged(location);
    }
  }

  private void leave(Location location, int node) {
    location.remove(node);
    if (!location.isPresent()) {
      state.asks.presenceChanged(location);
    }
    state.locations.release(location);
  }

  private void setCapacity(int node, long[] capacity) {
    Totals totals = state.partitions.ofNode(node).totals;
    for (int type = 0; type < state.types; type++) {
      totals.capacity[type] += capacity[type] - table.capacity(node, type);
      table.capacity(node, type, capacity[type]);
    }
    totals.capacityChanged(state.timers);
    state.partitions.forgetWhatFits();
  }

  private void countAvailable(int node, int sign) {
    Totals totals = state.partitions.ofNode(node).totals;
    for (int type = 0; table.takesWork(node) && type < state.types; type++) {
      totals.available[type] += sign * table.available(node, type);
    }
  }
}
