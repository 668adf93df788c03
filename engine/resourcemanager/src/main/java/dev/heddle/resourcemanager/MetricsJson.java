package dev.heddle.resourcemanager;

import dev.heddle.core.Backlog;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.NodeState;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.ResourceJson;
import java.util.Map;

/** Writes YARN's {@code clusterMetrics}. */
final class MetricsJson {
  private MetricsJson() {}

  static JsonObject write(ClusterCounts counts, Backlog backlog) {
    long reservedMb = backlog.reservedAmounts().get(0);
    long reservedVcores = backlog.reservedAmounts().get(1);
    Resource total = counts.total();
    Resource allocated = counts.allocated();
    JsonObject metrics =
        JsonObject.of("appsSubmitted", sum(counts.applications()))
            .put("appsCompleted", counts.applications(ApplicationState.FINISHED))
            .put("appsPending", counts.applications(ApplicationState.ACCEPTED))
            .put("appsRunning", counts.applications(ApplicationState.RUNNING))
            .put("appsFailed", counts.applications(ApplicationState.FAILED))
            .put("appsKilled", counts.applications(ApplicationState.KILLED))
            .put("reservedMB", reservedMb)
            .put("availableMB", counts.available().memoryMb())
            .put("allocatedMB", allocated.memoryMb())
            .put("pendingMB", backlog.amounts().get(0))
            .put("reservedVirtualCores", reservedVcores)
            .put("availableVirtualCores", counts.available().vcores())
            .put("allocatedVirtualCores", allocated.vcores())
            .put("pendingVirtualCores", backlog.amounts().get(1))
            .put("containersAllocated", counts.containers())
            .put("containersReserved", backlog.reservedContainers())
            .put("containersPending", backlog.containers())
            .put("totalMB", total.memoryMb())
            .put("totalVirtualCores", total.vcores())
            .put("totalNodes", sum(counts.nodes()))
            .put("activeNodes", counts.nodes(NodeState.RUNNING))
            .put("lostNodes", counts.nodes(NodeState.LOST))
            .put("unhealthyNodes", counts.nodes(NodeState.UNHEALTHY))
            .put("decommissioningNodes", counts.nodes(NodeState.DECOMMISSIONING))
            .put("decommissionedNodes", counts.nodes(NodeState.DECOMMISSIONED))
            .put("rebootedNodes", counts.nodes(NodeState.REBOOTED))
            .put("shutdownNodes", counts.nodes(NodeState.SHUTDOWN))
            .put("totalUsedResourcesAcrossPartition", ResourceJson.write(allocated))
            .put("totalClusterResourcesAcrossPartition", ResourceJson.write(total))
            .put("totalAllocatedContainersAcrossPartition", counts.containers());
    return JsonObject.of("clusterMetrics", metrics);
  }

  private static long sum(Map<?, Long> counts) {
    return counts.values().stream().mapToLong(Long::longValue).sum();
  }
}
