package dev.heddle.core;

import static dev.heddle.core.ContainerTable.GRANTED;
import static dev.heddle.core.ContainerTable.ORDER_UNSENT;
import static dev.heddle.core.ContainerTable.RUNNING;
import static dev.heddle.core.RowTable.NONE;

/**
 * A container's life. Its resources return only when its node says that it is gone, or is lost, so
 * even releasing one that never started is an order to the node.
 */
final class Containers {
  private final ContainerTable table;
  private final NodeTable nodes;
  private final AskTable askTable;
  private final Places places;
  private final Shapes shapes;
  private final FitIndex fit;
  private final DemandTree tree;
  private final Totals totals;
  private final Timers timers;
  private final long unstartedExpiry;
  private final SchedulerListener listener;
  private final ContainerView view;
  private final Asks asks;
  private final Offers offers;
  private final MasterOutbox masters;
  private final NodeOutbox orders;
  private final RowQueue unstarted;

  Containers(State state, Asks asks, Offers offers, MasterOutbox masters, NodeOutbox orders) {
    this.table = state.containers;
    this.nodes = state.nodes;
    this.askTable = state.asks;
    this.places = state.places;
    this.shapes = state.shapes;
    this.fit = state.fit;
    this.tree = state.tree;
    this.totals = state.totals;
    this.timers = state.timers;
    this.unstartedExpiry = state.timeouts.unstartedExpiry();
    this.listener = state.listener;
    this.view = state.view;
    this.asks = asks;
    this.offers = offers;
    this.masters = masters;
    this.orders = orders;
    this.unstarted = new RowQueue(table.pendingLinks);
  }

  static int find(Application application, int attempt, long sequence) {
    return (int) application.containers.get(ContainerTable.keyOf(attempt, sequence));
  }

  void grant(Application application, int ask, int node) {
    long[] size = shapes.size(askTable.shape(ask));
    if (!fit.hasRoom(node, size) || !tree.allows(application, size)) {
      throw new IllegalStateException("the indexes chose a grant that passes a limit");
    }
    boolean master = ask == application.masterAsk;
    long key = ContainerTable.keyOf(application.attempt, ++application.lastSequence);
    int container =
        table.create(application.number(), key, node, size, timers.after(unstartedExpiry));
    table.askedAs(container, askTable.priority(ask), askTable.requestId(ask), master);
    application.containers.put(key, container);
    nodes.containers(node, table.nodeLinks.push(nodes.containers(node), container));
    unstarted.add(container);
    for (int type = 0; type < size.length; type++) {
      nodes.addAvailable(node, type, -size[type]);
      totals.available[type] -= size[type];
      tree.charge(application, type, size[type]);
    }
    fit.index(node);

    boolean named = askTable.places(ask) != NONE;
    int hostPlace = named ? places.findWanting(ask, nodes.host(node)) : NONE;
    int rackPlace = named ? places.findWanting(ask, nodes.rack(node)) : NONE;
    if (!master) {
      masters.granted(application, container, ask, hostPlace, rackPlace);
    }
    asks.adjust(application, ask, hostPlace, rackPlace, -1, master ? 0 : 1);
    tree.publish(application);
    listener.containerGranted(view.of(container));
  }

  void started(int container) {
    if (table.state(container) == GRANTED) {
      unstarted.remove(container);
      table.state(container, RUNNING);
      listener.containerStarted(view.of(container));
    }
  }

  void stop(Application application, int container, StopReason reason) {
    int state = table.state(container);
    if (state == GRANTED) {
      unstarted.remove(container);
    }
    if (state == GRANTED || state == RUNNING) {
      masters.withdrawIfUnsent(application, container);
      orders.add(container, reason);
    }
  }

  void complete(Application application, int container, int exitStatus, String diagnostics) {
    if (table.state(container) == GRANTED) {
      unstarted.remove(container);
    } else if (table.state(container) == ORDER_UNSENT) {
      orders.remove(container);
    }
    masters.withdrawIfUnsent(application, container);
    int node = table.node(container);
    boolean active = nodes.state(node) == NodeTable.ACTIVE;
    nodes.containers(node, table.nodeLinks.remove(nodes.containers(node), container));
    application.containers.remove(table.key(container));
    for (int type = 0; type < totals.available.length; type++) {
      long amount = table.amount(container, type);
      nodes.addAvailable(node, type, amount);
      totals.available[type] += active ? amount : 0;
      tree.charge(application, type, -amount);
    }
    tree.publish(application);
    if (active) {
      offers.gainedRoom(node);
    }
    table.outcome(container, exitStatus, diagnostics);
    listener.containerCompleted(view.of(container));
    masters.completed(application, container);
    tree.removeIfDrained(application);
  }

  void expireUnstarted() {
    while (unstarted.oldest() != NONE && nextDeadline() <= timers.now()) {
      int container = unstarted.oldest();
      stop(tree.application(table.application(container)), container, StopReason.EXPIRED);
    }
  }

  long nextDeadline() {
    return unstarted.oldest() == NONE ? Timeouts.NEVER : table.deadline(unstarted.oldest());
  }
}
