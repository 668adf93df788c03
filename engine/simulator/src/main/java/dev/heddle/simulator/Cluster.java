package dev.heddle.simulator;

import java.util.ArrayList;
import java.util.List;

/**
 * The nodes of a replay.
 *
 * @param origin says where they came from, to follow "Without --nodes, "
 * @param slots whether each stands for one container, whatever size that is rounded up to
 */
record Cluster(List<Node> nodes, String origin, boolean slots) {
  static List<Node> equalNodes(long count, long perRack, Size size) {
    List<Node> nodes = new ArrayList<>();
    for (int i = 0; i < Math.max(1, Math.min(count, Node.LIMIT)); i++) {
      nodes.add(Node.plain("node-" + (i + 1), "rack-" + (i / perRack + 1), size));
    }
    return nodes;
  }

  /** The first nodes, repeated if there are too few. */
  Cluster resized(int count) {
    List<Node> chosen = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Node node = nodes.get(i % nodes.size());
      chosen.add(i < nodes.size() ? node : node.named(node.name() + "+" + i / nodes.size()));
    }
    return new Cluster(chosen, origin, slots);
  }
}
