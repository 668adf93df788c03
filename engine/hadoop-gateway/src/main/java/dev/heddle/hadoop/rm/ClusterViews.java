package dev.heddle.hadoop.rm;

import dev.heddle.hadoop.Refusals;
import dev.heddle.protocol.NodeReport;
import dev.heddle.protocol.NodeState;
import dev.heddle.resourcemanager.GatewayAccess;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.protocolrecords.GetAllResourceProfilesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetAllResourceProfilesResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetAllResourceTypeInfoRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetAllResourceTypeInfoResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterMetricsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterMetricsResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterNodeLabelsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterNodeLabelsResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterNodesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetClusterNodesResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetLabelsToNodesRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetLabelsToNodesResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetNodesToLabelsRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNodesToLabelsResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetResourceProfileRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetResourceProfileResponse;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.YarnClusterMetrics;
import org.apache.hadoop.yarn.exceptions.YARNFeatureNotEnabledException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/** The calls of {@link ApplicationClientProtocol} that report on nodes and resources. */
final class ClusterViews {
  private static final Set<NodeState> MEMBERS =
      EnumSet.of(NodeState.RUNNING, NodeState.UNHEALTHY, NodeState.DECOMMISSIONING);

  private final GatewayAccess manager;

  ClusterViews(GatewayAccess manager) {
    this.manager = manager;
  }

  GetClusterMetricsResponse getClusterMetrics(GetClusterMetricsRequest request) {
    Map<NodeState, Integer> counts = manager.nodeCounts();
    YarnClusterMetrics metrics =
        YarnClusterMetrics.newInstance(
            MEMBERS.stream().mapToInt(state -> counts.getOrDefault(state, 0)).sum());
    metrics.setNumActiveNodeManagers(counts.getOrDefault(NodeState.RUNNING, 0));
    metrics.setNumUnhealthyNodeManagers(counts.getOrDefault(NodeState.UNHEALTHY, 0));
    metrics.setNumDecommissioningNodeManagers(counts.getOrDefault(NodeState.DECOMMISSIONING, 0));
    metrics.setNumDecommissionedNodeManagers(counts.getOrDefault(NodeState.DECOMMISSIONED, 0));
    metrics.setNumLostNodeManagers(counts.getOrDefault(NodeState.LOST, 0));
    metrics.setNumRebootedNodeManagers(counts.getOrDefault(NodeState.REBOOTED, 0));
    metrics.setNumShutdownNodeManagers(counts.getOrDefault(NodeState.SHUTDOWN, 0));
    return GetClusterMetricsResponse.newInstance(metrics);
  }

  GetClusterNodesResponse getClusterNodes(GetClusterNodesRequest request) {
    var states = request.getNodeStates();
    return GetClusterNodesResponse.newInstance(
        manager.nodes().stream()
            .map(Reports::node)
            .filter(node -> states.isEmpty() || states.contains(node.getNodeState()))
            .toList());
  }

  GetClusterNodeLabelsResponse getClusterNodeLabels(GetClusterNodeLabelsRequest request) {
    Map<String, NodeLabel> labels = new TreeMap<>();
    labelled().forEach(node -> labels.put(node.label(), NodeLabel.newInstance(node.label())));
    for (var declared : manager.labels()) {
      labels.put(declared.name(), NodeLabel.newInstance(declared.name(), declared.exclusive()));
    }
    return GetClusterNodeLabelsResponse.newInstance(List.copyOf(labels.values()));
  }

  GetNodesToLabelsResponse getNodeToLabels(GetNodesToLabelsRequest request) {
    return GetNodesToLabelsResponse.newInstance(
        labelled()
            .collect(
                Collectors.toMap(node -> Reports.id(node.id()), node -> Set.of(node.label()))));
  }

  GetLabelsToNodesResponse getLabelsToNodes(GetLabelsToNodesRequest request) {
    Set<String> wanted = request.getNodeLabels();
    return GetLabelsToNodesResponse.newInstance(
        labelled()
            .filter(node -> wanted.isEmpty() || wanted.contains(node.label()))
            .collect(
                Collectors.groupingBy(
                    NodeReport::label,
                    Collectors.mapping(node -> Reports.id(node.id()), Collectors.toSet()))));
  }

  GetAllResourceTypeInfoResponse getResourceTypeInfo(GetAllResourceTypeInfoRequest request) {
    GetAllResourceTypeInfoResponse response = GetAllResourceTypeInfoResponse.newInstance();
    response.setResourceTypeInfo(ResourceUtils.getResourcesTypeInfo());
    return response;
  }

  /** DistributedShell asks, and takes no other refusal. */
  @SuppressWarnings("DoNotCallSuggester") // The refusal is the answer.
  GetAllResourceProfilesResponse getResourceProfiles(GetAllResourceProfilesRequest request)
      throws YarnException {
    throw noProfiles("getResourceProfiles");
  }

  @SuppressWarnings("DoNotCallSuggester")
  GetResourceProfileResponse getResourceProfile(GetResourceProfileRequest request)
      throws YarnException {
    throw noProfiles("getResourceProfile");
  }

  private static YarnException noProfiles(String call) {
    return Refusals.terse(
        new YARNFeatureNotEnabledException(
            Refusals.unsupported(call, "give sizes instead of resource profiles").getMessage()));
  }

  private Stream<NodeReport> labelled() {
    return manager.nodes().stream()
        .filter(node -> !node.label().isEmpty() && MEMBERS.contains(node.state()));
  }
}
