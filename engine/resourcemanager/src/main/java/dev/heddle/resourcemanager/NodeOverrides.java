package dev.heddle.resourcemanager;

import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.Resource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** What {@code yarn rmadmin} does to nodes. It runs on the scheduler's thread. */
final class NodeOverrides {
  private final Nodes nodes;
  private final Clock clock;
  private final Agenda agenda;

  /**
   * Excluded nodes that may still have containers, and when those must go. By id, for a node may
   * rejoin.
   */
  private final Map<NodeId, Long> leaving = new HashMap<>();

  NodeOverrides(Context context, Nodes nodes) {
    this.nodes = nodes;
    this.clock = context.clock();
    this.agenda = context.agenda();
  }

  /** Drains these nodes and resumes others. A negative grace lets containers run to their end. */
  void exclude(Predicate<NodeId> excluded, long graceMillis) {
    nodes.exclude(excluded).forEach(id -> leaving.put(id, 0L));
    leaving.keySet().removeIf(excluded.negate());
    leaving.replaceAll((id, due) -> graceMillis < 0 ? Long.MAX_VALUE : clock.now() + graceMillis);
    if (graceMillis > 0) {
      agenda.after(graceMillis, this::evictDue);
    }
    evictDue();
  }

  void resize(Map<NodeId, Resource> sizes) {
    Map<Node, Resource> found = new HashMap<>();
    sizes.forEach(
        (id, size) -> {
          Node node = nodes.find(id);
          if (node == null) {
            throw new HeddleException(Kind.NOT_FOUND, "the node " + id + " is not in the cluster");
          }
          found.put(node, size);
        });
    found.forEach(nodes::resize);
  }

  private void evictDue() {
    for (NodeId id : List.copyOf(leaving.keySet())) {
      if (leaving.getOrDefault(id, 0L) <= clock.now()) {
        leaving.remove(id);
        Node node = nodes.find(id);
        if (node != null) {
          nodes.decommission(node);
        }
      }
    }
  }
}
