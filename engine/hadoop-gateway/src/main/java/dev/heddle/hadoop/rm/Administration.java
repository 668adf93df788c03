package dev.heddle.hadoop.rm;

import dev.heddle.config.Config;
import dev.heddle.config.ConfigException;
import dev.heddle.config.HadoopSettings;
import dev.heddle.hadoop.Records;
import dev.heddle.hadoop.Refusals;
import dev.heddle.hadoop.RpcServer;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.NodeState;
import dev.heddle.protocol.Resource;
import dev.heddle.resourcemanager.GatewayAccess;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.DecommissionType;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.protocolrecords.CheckForDecommissioningNodesRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.CheckForDecommissioningNodesResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshAdminAclsRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshAdminAclsResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshClusterMaxPriorityRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshClusterMaxPriorityResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshNodesRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshNodesResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshQueuesRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshQueuesResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshUserToGroupsMappingsRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshUserToGroupsMappingsResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.UpdateNodeResourceRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.UpdateNodeResourceResponse;

/** The calls of {@link ResourceManagerAdministrationProtocol}, which {@code yarn rmadmin} makes. */
final class Administration {
  private final GatewayAccess manager;
  private final Config started;

  /** Also drains the hosts that the settings exclude. */
  Administration(GatewayAccess manager, Config config) {
    this.manager = manager;
    this.started = config;
    exclude(config, config.get(HadoopSettings.DECOMMISSION_SECONDS));
  }

  RefreshQueuesResponse refreshQueues(RefreshQueuesRequest request) {
    authorise("refreshQueues");
    manager.refresh();
    return RefreshQueuesResponse.newInstance();
  }

  RefreshClusterMaxPriorityResponse refreshClusterMaxPriority(
      RefreshClusterMaxPriorityRequest request) {
    authorise("refreshClusterMaxPriority");
    manager.refresh();
    return RefreshClusterMaxPriorityResponse.newInstance();
  }

  RefreshUserToGroupsMappingsResponse refreshUserToGroupsMappings(
      RefreshUserToGroupsMappingsRequest request) {
    authorise("refreshUserToGroupsMappings");
    manager.refresh();
    return RefreshUserToGroupsMappingsResponse.newInstance();
  }

  RefreshAdminAclsResponse refreshAdminAcls(RefreshAdminAclsRequest request) {
    authorise("refreshAdminAcls");
    manager.refresh();
    return RefreshAdminAclsResponse.newInstance();
  }

  RefreshNodesResponse refreshNodes(RefreshNodesRequest request) {
    authorise("refreshNodes");
    return reread(
        config -> {
          int grace =
              Objects.requireNonNullElse(
                  request.getDecommissionTimeout(),
                  config.get(HadoopSettings.DECOMMISSION_SECONDS));
          exclude(config, request.getDecommissionType() == DecommissionType.GRACEFUL ? grace : 0);
          return RefreshNodesResponse.newInstance();
        });
  }

  CheckForDecommissioningNodesResponse checkForDecommissioningNodes(
      CheckForDecommissioningNodesRequest request) {
    authorise("checkForDecommissioningNodes");
    return CheckForDecommissioningNodesResponse.newInstance(
        manager.nodes().stream()
            .filter(node -> node.state() == NodeState.DECOMMISSIONING)
            .map(node -> Reports.id(node.id()))
            .collect(Collectors.toSet()));
  }

  UpdateNodeResourceResponse updateNodeResource(UpdateNodeResourceRequest request)
      throws YarnException {
    authorise("updateNodeResource");
    Map<NodeId, Resource> sizes = new HashMap<>();
    for (var change : request.getNodeResourceMap().entrySet()) {
      Resource size = Records.heddle(change.getValue().getResource());
      if (change.getValue().getOverCommitTimeout() >= 0) {
        throw Refusals.unsupported(
            "an overcommit timeout", "a node that shrinks keeps its containers; leave it out");
      }
      if (!size.equals(Resource.of(size.memoryMb(), size.vcores()))) {
        throw Refusals.unsupported(
            "updateNodeResource beyond memory and vcores", "change the node's own settings");
      }
      sizes.put(new NodeId(change.getKey().getHost(), change.getKey().getPort()), size);
    }
    manager.resize(sizes);
    return UpdateNodeResourceResponse.newInstance();
  }

  String[] getGroupsForUser(String user) {
    return manager.groupsOf(user).toArray(String[]::new);
  }

  private void exclude(Config config, int graceSeconds) {
    Set<String> known =
        manager.nodes().stream().map(node -> node.id().host()).collect(Collectors.toSet());
    HostList included = HostList.read(config, HadoopSettings.INCLUDED_HOSTS, known);
    HostList excluded = HostList.read(config, HadoopSettings.EXCLUDED_HOSTS, known);
    manager.exclude(
        node -> excluded.has(node) || !(included.isEmpty() || included.has(node)),
        1000L * graceSeconds);
  }

  private <T> T reread(Function<Config, T> use) {
    try {
      return use.apply(started.reload());
    } catch (ConfigException e) {
      throw new IllegalArgumentException("nothing has changed: " + e.getMessage(), e);
    }
  }

  private void authorise(String call) {
    manager.requireAdministrator(RpcServer.callerName(), "call " + call);
  }
}
