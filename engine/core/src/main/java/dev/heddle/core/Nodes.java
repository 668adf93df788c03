package dev.heddle.core;

import static dev.heddle.core.NodeTable.ACTIVE;
import static dev.heddle.core.NodeTable.GONE;
import static dev.heddle.core.NodeTable.SUSPECT;

import java.util.Arrays;
import java.util.function.Predicate;
import org.agrona.collections.Int2ObjectHashMap;

/** A node's life: active, suspect when it falls silent, and lost when it stays so. */
final class Nodes {
  private static final int ABORTED = -100;

  private final State state;
  private final NodeTable table;
  private final Silences silences;
  private final Int2ObjectHashMap<String> names = new Int2ObjectHashMap<>();

  Nodes(State state) {
    this.state = state;
    this.table = state.nodeTable;
    this.silences = new Silences(table, state.timeouts);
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
    int host = state.locations.retain(hostName);
    int rack = state.locations.retain(rackName);
    int node = table.create(host, rack, partition.index, state.timers.now());
    names.put(node, name);
    partition.nodes++;
    setCapacity(node, capacity);
    state.residents.open(node);
    join(host, node);
    join(rack, node);
    activate(node);
    return node;
  }

  void heard(int node) {
    silences.remove(node);
    table.lastHeard(node, state.timers.now());
    if (table.state(node) == SUSPECT) {
      activate(node);
      state.listener.nodeRecovered(node);
    } else {
      silences.add(node);
    }
  }

  long nextDeadline() {
    return silences.nextDeadline();
  }

  /** Suspects or gives up each node that has been silent for too long. */
  void checkSilences() {
    long now = state.timers.now();
    for (int node = silences.overdue(now); node != RowTable.NONE; node = silences.overdue(now)) {
      fellSilent(node);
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
    for (int container : state.residents.on(node)) {
      if (state.containerTable.state(container) == ContainerTable.GRANTED) {
        return true;
      }
    }
    return false;
  }

  void rejoin(int node, Predicate<ContainerView> held, String diagnostics) {
    ContainerTable containers = state.containerTable;
    for (int container : state.residents.on(node)) {
      int was = containers.state(container);
      // An unstarted one may yet be started, and a node answers every order to stop.
      boolean started = was != ContainerTable.GRANTED && !containers.isStopping(container);
      if (was == ContainerTable.STOP_SENT) {
        containers.state(container, ContainerTable.STOP_UNSENT);
        state.orders.add(container);
      } else if (started && !held.test(state.view.of(container))) {
        Application owner = state.applicationOfContainer(container);
        state.containers.complete(owner, container, ABORTED, diagnostics);
      } else if (was == ContainerTable.RESIZE_SENT) {
        containers.state(container, ContainerTable.RESIZE_UNSENT);
        state.orders.add(container);
      }
    }
  }

  void remove(int node, String diagnostics) {
    silences.remove(node);
    change(node, () -> table.state(node, SUSPECT));
    for (int container : state.residents.on(node)) {
      state.containers.complete(
          state.applicationOfContainer(container), container, ABORTED, diagnostics);
    }
    state.residents.close(node);
    names.remove(node);
    leave(table.host(node), node);
    leave(table.rack(node), node);
    setCapacity(node, new long[state.types]);
    state.partitions.ofNode(node).nodes--;
    table.state(node, GONE);
    table.free(node);
  }

  private void check(String host, String rack) {
    Locations.checkName(host);
    Locations.checkName(rack);
    if (Locations.isRack(host) || host.equals(Scheduler.ANYWHERE) || !Locations.isRack(rack)) {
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
    silences.add(node);
  }

  private void fellSilent(int node) {
    if (state.timers.now() < Timeouts.after(table.lastHeard(node), state.timeouts.nodeExpiry())) {
      silences.remove(node);
      change(node, () -> table.state(node, SUSPECT));
      silences.add(node);
      state.listener.nodeSuspected(node);
    } else {
      remove(node, Scheduler.NODE_LOST);
      state.listener.nodeExpired(node);
    }
  }

  private void join(int location, int node) {
    boolean first = !state.locations.isPresent(location);
    state.locations.addNode(location, node);
    if (first) {
      state.asks.presenceChanged(location, 1);
    }
  }

  private void leave(int location, int node) {
    state.locations.removeNode(location, node);
    if (!state.locations.isPresent(location)) {
      state.asks.presenceChanged(location, -1);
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
    if (table.takesWork(node)) {
      long[] free = new long[state.types];
      Arrays.setAll(free, type -> table.available(node, type));
      state.partitions.ofNode(node).totals.available.add(free, sign);
    }
  }
}
