package dev.heddle.resourcemanager;

import dev.heddle.transport.wire.NodeCondition;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The latest changes of nodes' states, shared by all masters, each of which keeps only a position.
 * A master that falls further behind than the capacity misses the oldest changes; it still hears of
 * each container that it lost.
 */
final class NodeLog {
  static final int CAPACITY = 1 << 17;

  /**
   * For all masters together. Each hears of each change, so when many nodes change at once, the
   * telling could otherwise crowd out heartbeats, and make more of them change.
   */
  private final Allowance telling = new Allowance(50);

  private final @Nullable Node[] ring;
  private long end;

  NodeLog(int capacity) {
    ring = new Node[capacity];
  }

  long end() {
    return end;
  }

  void add(Node node, NodeCondition condition) {
    node.condition = condition;
    node.logPosition = end;
    ring[(int) (end++ % ring.length)] = node;
  }

  /** Adds up to {@code limit} changed nodes, each once, and returns where to read on from. */
  long read(long from, int limit, long now, List<Node> changed) {
    long position = Math.max(from, end - ring.length);
    for (; position < end && changed.size() < limit && telling.take(now); position++) {
      Node node = Objects.requireNonNull(ring[(int) (position % ring.length)]);
      if (node.logPosition == position) {
        changed.add(node);
      }
    }
    return position;
  }
}
