package dev.heddle.simulator;

import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Keeps its own books on every node, from the grants alone, and shares no code with the scheduler.
 * A broken rule is a fault in Heddle, and throws {@link IllegalStateException}.
 */
final class Audit {
  private final List<Node> nodes;
  private final int[] counted;
  private final Size[] free;

  /** Nodes are known by their positions in the list. Only counted resources must fit. */
  Audit(List<Node> nodes, IntPredicate counts) {
    this.nodes = nodes;
    counted = IntStream.range(0, Size.RESOURCES).filter(counts).toArray();
    free = nodes.stream().map(Node::size).toArray(Size[]::new);
  }

  void started(String job, Need need, Size granted, int index) {
    Node node = nodes.get(index);
    require(need.mayRunOn(node), job, node, "was given the wrong model of GPU");
    require(need.size().fitsIn(granted), job, node, "was given less than it asked for");
    free[index] = free[index].minus(granted);
    for (int resource : counted) {
      require(free[index].get(resource) >= 0, job, node, "overcommits the node");
    }
  }

  void ended(Size granted, int index) {
    free[index] = free[index].plus(granted);
  }

  private static void require(boolean holds, String job, Node node, String fault) {
    if (!holds) {
      throw new IllegalStateException(job + " on " + node.name() + " " + fault);
    }
  }
}
