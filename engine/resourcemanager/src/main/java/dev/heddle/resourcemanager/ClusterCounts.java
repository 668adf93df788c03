package dev.heddle.resourcemanager;

import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.NodeState;
import dev.heddle.protocol.Resource;
import java.util.Map;

/**
 * The cluster in numbers.
 *
 * @param applications how many are in each state; the ended ones include those now forgotten
 * @param total what the nodes that are in service offer
 * @param available what of that no container holds
 */
record ClusterCounts(
    Map<ApplicationState, Long> applications,
    Map<NodeState, Long> nodes,
    Resource total,
    Resource available,
    Resource allocated,
    long containers) {
  long applications(ApplicationState state) {
    return applications.getOrDefault(state, 0L);
  }

  long nodes(NodeState state) {
    return nodes.getOrDefault(state, 0L);
  }
}
