package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

/** The orders that nodes have yet to be sent. They are links in the rows, so cost nothing. */
final class NodeOutbox {
  private final NodeTable nodes;
  private final ContainerTable containers;
  private final ContainerView view;
  private final State state;
  private final RowQueue withOrders;

  NodeOutbox(State state) {
    this.state = state;
    this.nodes = state.nodeTable;
    this.containers = state.containerTable;
    this.view = state.view;
    this.withOrders = new RowQueue(nodes.announcementLinks);
  }

  /** The container's state says which order it is. */
  void add(int container) {
    int node = containers.node(container);
    nodes.orders(node, containers.orderLinks.push(nodes.orders(node), container));
    if (!nodes.announced(node)) {
      nodes.announced(node, true);
      withOrders.add(node);
    }
  }

  void remove(int container) {
    int node = containers.node(container);
    nodes.orders(node, containers.orderLinks.remove(nodes.orders(node), container));
    if (nodes.orders(node) == NONE) {
      unannounce(node);
    }
  }

  int pollWithOrders() {
    int node = withOrders.oldest();
    if (node != NONE) {
      unannounce(node);
    }
    return node;
  }

  boolean drain(int node, OrderSink sink) {
    for (int container = nodes.orders(node); container != NONE; container = nodes.orders(node)) {
      boolean stop = containers.isStopping(container);
      if (stop
          ? !sink.stop(view.of(container), containers.stopReason(container))
          : !sink.resize(view.of(container), state.resizes.orderedSize(container))) {
        return false;
      }
      remove(container);
      containers.state(container, stop ? ContainerTable.STOP_SENT : ContainerTable.RESIZE_SENT);
    }
    return true;
  }

  private void unannounce(int node) {
    if (nodes.announced(node)) {
      nodes.announced(node, false);
      withOrders.remove(node);
    }
  }
}
