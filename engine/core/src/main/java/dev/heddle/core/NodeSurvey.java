package dev.heddle.core;

import static dev.heddle.core.Wording.count;

import dev.heddle.core.Explanation.Cause;

/** Looks at every node that an ask could reach, to say why none of them serves it. */
final class NodeSurvey {
  private final State state;
  private final Wording words;
  private final int ask;
  private final Partition partition;
  private final long[] size;
  private final long[] mostCapacity;
  private final long[] mostFree;

  // Each counts a part of the one before.
  private int reachable;
  private int largeEnough;
  private int inService;
  private int notExcluded;
  private int withRoom;
  private int reservedWithRoom;

  private String oneOutOfService = "";

  NodeSurvey(State state, int ask) {
    this.state = state;
    this.words = new Wording(state);
    this.ask = ask;
    this.partition = state.claimOfAsk(ask).partition;
    this.size = state.sizeOfAsk(ask);
    mostCapacity = new long[size.length];
    mostFree = new long[size.length];
    for (int node = 0; node < state.nodeTable.extent(); node++) {
      if (state.nodeTable.isLive(node) && partition.reaches(state.partitions.ofNode(node))) {
        visit(node);
      }
    }
  }

  /** For an ask that no node could hold. */
  String tooLarge() {
    if (reachable == 0) {
      return partition.label.isEmpty()
          ? "Every node has an exclusive label. Ask for one of the labels, or add a node without."
          : "No node has that label. Give it to a node, or ask for another.";
    }
    int type = Vector.firstExcess(size, mostCapacity, state.advice.counted);
    if (type == RowTable.NONE) {
      return "No node could ever hold one: none has enough of all those resources together."
          + " Ask for less, or add a larger node.";
    }
    return "No node could ever hold one: the largest offers %s. Ask for less, or add a node with %s."
        .formatted(
            words.amount(type, mostCapacity[type]),
            switch (type) {
              case 0 -> "a higher yarn.nodemanager.resource.memory-mb";
              case 1 -> "a higher yarn.nodemanager.resource.cpu-vcores";
              default -> "a higher yarn.nodemanager.resource-type." + state.resources[type].name();
            });
  }

  Explanation explain() {
    AskTable asks = state.askTable;
    if (inService == 0) {
      return new Explanation(
          Cause.NODES_UNAVAILABLE,
          "%s could hold one, but each is drained, unhealthy or silent, such as %s."
              .formatted(count(largeEnough, "node"), oneOutOfService));
    }
    if (asks.kind(ask) == AskTable.GROWTH) {
      return new Explanation(
          Cause.CLUSTER_FULL,
          "Its node, %s, has no room until containers there end."
              .formatted(state.nodes.name(state.containerTable.node(asks.target(ask)))));
    }
    if (notExcluded == 0) {
      return excluded(inService, "could hold one");
    }
    if (!asks.relaxed(ask)) {
      return new Explanation(
          Cause.LOCALITY,
          "It takes only the hosts or racks that it names, and %s. Allow relaxLocality to run elsewhere."
              .formatted(
                  asks.presentHosts(ask) + asks.presentRacks(ask) == 0
                      ? "the cluster has none of them"
                      : "none of them has room"));
    }
    if (withRoom > reservedWithRoom && !asks.acceptsAnyNode(ask)) {
      return new Explanation(
          Cause.LOCALITY,
          "The %s that it names have no room. It holds out for them for %d ms more."
              .formatted(
                  asks.acceptsRacks(ask) ? "hosts and racks" : "hosts",
                  Math.max(0, asks.deadline(ask) - state.timers.now())));
    }
    if (withRoom > reservedWithRoom) {
      return new Explanation(Cause.NOTHING, "It is about to be served.");
    }
    return asks.parked(ask) && partition.reach.isPlaceable(asks.shape(ask))
        ? excluded(partition.reach.count(asks.shape(ask), Limits.NODES), "had room for one")
        : full();
  }

  private Explanation excluded(int nodes, String which) {
    return new Explanation(
        Cause.BLACKLIST,
        "Only %s %s, and %s."
            .formatted(
                count(nodes, "node"),
                which,
                state.applicationOfAsk(ask).avoiding
                    ? "for 30 s it avoids those where its earlier attempts failed"
                    : "each is on the application's own blacklist"));
  }

  private Explanation full() {
    int type = Vector.firstExcess(size, mostFree, state.advice.counted);
    String lack =
        withRoom > 0
            ? "The only room for one is on %s reserved for others"
                .formatted(count(reservedWithRoom, "node"))
            : type == RowTable.NONE
                ? "No node has enough of all those resources free"
                : "No node has room: the most free on any is " + words.amount(type, mostFree[type]);
    int shown = Math.max(0, type);
    QueueShare leaf = state.claimOfAsk(ask).user.leaf;
    return new Explanation(
        Cause.CLUSTER_FULL,
        "%s. Of the cluster's %s, %s are in use, %s of them by queue %s. It is served in its turn as containers end, or sooner with more nodes."
            .formatted(
                lack,
                words.amount(shown, partition.totals.capacity[shown]),
                words.amount(shown, state.queues.root(partition).get(shown)),
                words.amount(shown, leaf.get(shown)),
                words.queue(leaf)));
  }

  private void visit(int node) {
    NodeTable nodes = state.nodeTable;
    reachable++;
    for (int type = 0; type < size.length; type++) {
      mostCapacity[type] = Math.max(mostCapacity[type], nodes.capacity(node, type));
    }
    if (state.room.countWhenEmpty(node, size) == 0) {
      return;
    }
    largeEnough++;
    if (!nodes.takesWork(node)) {
      oneOutOfService = state.nodes.name(node);
      return;
    }
    inService++;
    if (state.exclusions.excludes(state.applicationOfAsk(ask), node)) {
      return;
    }
    notExcluded++;
    for (int type = 0; type < size.length; type++) {
      mostFree[type] = Math.max(mostFree[type], nodes.available(node, type));
    }
    if (state.room.fits(node, size)) {
      withRoom++;
      reservedWithRoom += nodes.reserved(node) ? 1 : 0;
    }
  }
}
