package dev.heddle.resourcemanager;

import dev.heddle.protocol.NodeId;
import java.util.Objects;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.collections.IntHashSet;

/**
 * Numbers each node that joins, so that a completed container can name its node without a
 * reference. The scheduler's handles would not do, for they are reused.
 */
final class NodeNumbers {
  private static final int SLACK = 10_000;

  private final Int2ObjectHashMap<NodeId> ids = new Int2ObjectHashMap<>();
  private int last;
  private int crowdedAt = SLACK;

  int add(NodeId id) {
    ids.put(++last, id);
    return last;
  }

  NodeId get(int number) {
    return Objects.requireNonNull(ids.get(number));
  }

  /** Whether enough have been added to pay for finding out which are still used. */
  boolean isCrowded() {
    return ids.size() >= crowdedAt;
  }

  void keepOnly(IntHashSet used) {
    ids.keySet().removeIfInt(number -> !used.contains(number));
    crowdedAt = 2 * ids.size() + SLACK;
  }
}
