package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

/** The stop orders that nodes have yet to be sent. They are links in the rows, so cost nothing. */
final class NodeOutbox {
  private final NodeTable nodes;
  private final ContainerTable containers;
  private final ContainerView view;
  private final RowQueue withOrders;

  NodeOutbox(State state) {
    this.nodes = state.nodes;
    this.containers = state.containers;
    this.view = state.view;
    this.withOrders = new RowQueue(nodes.announcementLinks);
  }

  void add(int container, StopReason reason) {
    int node = containers.node(container);
    containers.state(container, ContainerTable.ORDER_UNSENT);
    containers.stopReason(container, reason);
    nodes.orders(node, containers.pendingLinks.push(nodes.orders(node), container));
    if (!nodes.announced(node)) {
      nodes.announced(node, true);
      withOrders.add(node);
    }
  }

  void remove(int container) {
    int node = containers.node(container);
    nodes.orders(node, containers.pendingLinks.remove(nodes.orders(node), container));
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
      if (!sink.stop(view.of(container), containers.stopReason(container))) {
        return false;
      }
      remove(container);
      containers.state(container, ContainerTable.ORDER_SENT);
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
