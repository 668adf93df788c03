package dev.heddle.client.run;

import dev.heddle.client.NodeUpdate;
import dev.heddle.protocol.NodeId;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The nodes that the ResourceManager suspects, and since when. */
final class SilentNodes {
  /** Long enough for a NodeManager to restart, and far short of the default node expiry. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private final Map<NodeId, Long> suspectSince = new HashMap<>();

  void update(List<NodeUpdate> nodes) {
    for (NodeUpdate node : nodes) {
      if (node.isSuspect()) {
        suspectSince.putIfAbsent(node.id(), System.nanoTime());
      } else {
        suspectSince.remove(node.id());
      }
    }
  }

  boolean isEmpty() {
    return suspectSince.isEmpty();
  }

  /** Whether the node has been silent for too long to wait for its containers. */
  boolean isGivenUp(NodeId node) {
    Long since = suspectSince.get(node);
    return since != null && System.nanoTime() - since >= PATIENCE.toNanos();
  }
}
