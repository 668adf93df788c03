package dev.heddle.core;

import static dev.heddle.core.ContainerTable.GRANTED;
import static dev.heddle.core.ContainerTable.RESIZE_UNSENT;
import static dev.heddle.core.ContainerTable.RUNNING;
import static dev.heddle.core.ContainerTable.STOP_UNSENT;
import static dev.heddle.core.RowTable.NONE;

import java.util.function.IntConsumer;
import org.agrona.collections.Long2LongHashMap;

/**
 * A container's life. Its resources return only when its node says that it is gone, or is lost, so
 * even releasing one that never started is an order to the node.
 */
final class Containers {
  private final State state;
  private final ContainerTable table;
  private final NodeTable nodes;
  private final AskTable asks;
  private final Residents residents;
  private final MasterOutbox masters;
  private final NodeOutbox orders;
  private final Unstarted unstarted;

  Containers(State state) {
    this.state = state;
    this.table = state.containerTable;
    this.nodes = state.nodeTable;
    this.asks = state.askTable;
    this.residents = state.residents;
    this.masters = state.masters;
    this.orders = state.orders;
    this.unstarted = new Unstarted(table, state.timeouts.unstartedExpiry());
  }

  int find(Application application, int attempt, long sequence) {
    Long2LongHashMap byKey = application.containersByKey;
    if (byKey == null) {
      Long2LongHashMap made = new Long2LongHashMap(NONE);
      forEach(application, container -> made.put(table.key(container), container));
      byKey = application.containersByKey = made;
    }
    return (int) byKey.get(ContainerTable.keyOf(attempt, sequence));
  }

  void forEach(Application application, IntConsumer visitor) {
    Roster roster = application.containers;
    for (int position = roster.first(); position != NONE; position = roster.after(position)) {
      int row = state.rosterLines.get(position);
      if (row >= 0
          && table.residence(row) != NONE
          && table.application(row) == application.number
          && table.rosterPosition(row) == position) {
        visitor.accept(row);
      }
    }
  }

  /** Takes room on a node for an ask, having checked its limits. Returns the claim charged. */
  Claim takeRoom(Claim asker, int ask, int node) {
    long[] size = state.sizeOfAsk(ask);
    if (!state.tree.underCeilings(asker, size)) {
      throw new IllegalStateException("the indexes chose a grant that passes a ceiling");
    }
    Claim payer =
        nodes.partition(node) == asker.partition.index
            ? asker
            : state.memberships.claim(asker.application, state.partitions.ofNode(node));
    state.room.take(payer, node, size);
    if (payer != asker) {
      state.tree.publish(payer);
    }
    return payer;
  }

  /** Makes a container of room that has been taken. Follow with {@link Asks#settle}. */
  void grant(Claim asker, int ask, int node) {
    Application application = asker.application;
    boolean master = ask == application.masterAsk;
    long key = ContainerTable.keyOf(application.attempt, ++application.lastSequence);
    int container =
        table.create(application.number, key, node, asks.shape(ask), state.timers.now());
    table.askedAs(container, asks.priority(ask), asks.requestId(ask), master);
    enrol(application, node, key, container);
    unstarted.add(container);

    boolean named = asks.places(ask) != NONE;
    int hostPlace = named ? state.places.findWanting(ask, nodes.host(node)) : NONE;
    int rackPlace = named ? state.places.findWanting(ask, nodes.rack(node)) : NONE;
    if (master) {
      nodes.addHeldByMasters(node, table.size(container), 1);
      state.attempts.masterPlaced(application, node);
      asks.addCount(ask, -1);
    } else {
      masters.granted(application, container, ask, hostPlace, rackPlace);
      state.asks.lower(ask, hostPlace, rackPlace);
    }
    state.listener.containerGranted(state.view.of(container));
  }

  void enrol(Application application, int node, long key, int container) {
    residents.add(node, application.number, key, container);
    table.rosterPosition(container, application.containers.add(container));
    if (application.containersByKey != null) {
      application.containersByKey.put(key, container);
    }
  }

  /** The report has a guess at the container's row, and is left with the answer. */
  void apply(ContainerReports.Item report) {
    int container =
        nodes.isLive(report.node)
            ? residents.confirm(report.container, report.node, report.application, report.key)
            : NONE;
    report.container = container;
    if (container == NONE) {
      return;
    }
    if (report.finished) {
      Application owner = state.applications.get(report.application);
      complete(owner, container, report.exitStatus, report.diagnostics);
    } else {
      started(container);
    }
  }

  void started(int container) {
    if (table.state(container) == GRANTED) {
      unstarted.remove(container);
      table.state(container, RUNNING);
      state.listener.containerStarted(state.view.of(container));
    }
  }

  void stop(Application application, int container, StopReason reason) {
    if (!table.isStopping(container)) {
      interrupt(application, container);
      markLeaving(container, true);
      table.state(container, STOP_UNSENT);
      table.stopReason(container, reason);
      orders.add(container);
    }
  }

  /** Counts a container as gone already, or no longer, in what preemption sees of its queues. */
  void markLeaving(int container, boolean leaving) {
    if (leaving != table.leaving(container)) {
      table.leaving(container, leaving);
      QueueShare leaf = state.claimOfContainer(container).user.leaf;
      for (QueueShare queue = leaf; queue != null; queue = queue.parent) {
        Vector.add(queue.leaving, table.size(container), leaving ? 1 : -1);
      }
    }
  }

  void complete(Application application, int container, int exitStatus, String diagnostics) {
    int node = table.node(container);
    interrupt(application, container);
    if (table.leaving(container)) {
      markLeaving(container, false);
      state.reservations.victimGone(node, container);
    }
    residents.remove(container);
    if (table.isMaster(container)) {
      nodes.addHeldByMasters(node, table.size(container), -1);
    }
    application.containers.countDeparture();
    if (application.containersByKey != null) {
      application.containersByKey.remove(table.key(container));
    }
    Claim claim = application.claim(nodes.partition(node));
    state.room.giveBack(claim, node, table.size(container));
    state.tree.publish(claim);
    state.planner.wake();
    table.outcome(container, exitStatus, diagnostics);
    state.listener.containerCompleted(state.view.of(container));
    masters.completed(application, container);
    state.memberships.forgetIfDrained(application);
  }

  void expireUnstarted() {
    long now = state.timers.now();
    for (int row = unstarted.expired(now); row != NONE; row = unstarted.expired(now)) {
      stop(state.applicationOfContainer(row), row, StopReason.EXPIRED);
    }
  }

  long nextDeadline() {
    return unstarted.nextDeadline();
  }

  /** Calls off whatever was under way for a container. */
  private void interrupt(Application application, int container) {
    int stage = table.state(container);
    if (stage == GRANTED) {
      unstarted.remove(container);
    } else if (stage == STOP_UNSENT || stage == RESIZE_UNSENT) {
      orders.remove(container);
    }
    state.resizes.cancel(container);
    masters.withdrawIfUnsent(application, container);
  }
}
