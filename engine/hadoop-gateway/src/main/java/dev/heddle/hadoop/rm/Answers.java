package dev.heddle.hadoop.rm;

import dev.heddle.hadoop.NodeTokens;
import dev.heddle.hadoop.Records;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.ContainerToken;
import dev.heddle.protocol.internal.TokenSigner;
import dev.heddle.resourcemanager.GatewayAccess;
import dev.heddle.resourcemanager.MasterCalls;
import dev.heddle.resourcemanager.MasterCalls.Grant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.NMToken;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeUpdateType;
import org.apache.hadoop.yarn.api.records.PreemptionContainer;
import org.apache.hadoop.yarn.api.records.PreemptionContract;
import org.apache.hadoop.yarn.api.records.PreemptionMessage;
import org.apache.hadoop.yarn.api.records.PreemptionResourceRequest;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.StrictPreemptionContract;
import org.apache.hadoop.yarn.api.records.UpdateContainerError;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.apache.hadoop.yarn.api.records.UpdatedContainer;
import org.apache.hadoop.yarn.security.ContainerTokenIdentifier;
import org.apache.hadoop.yarn.server.api.ContainerType;

/** Writes one answer to a master in Hadoop's records, and signs its tokens. */
final class Answers {
  private final GatewayAccess manager;
  private final ClusterKeys keys;
  private final NodeTokens tokens;
  private final AttemptId attempt;
  private final String user;

  Answers(GatewayAccess manager, ClusterKeys keys, AttemptId attempt, String user) {
    this.manager = manager;
    this.keys = keys;
    this.tokens = new NodeTokens(keys);
    this.attempt = attempt;
    this.user = user;
  }

  static boolean isResize(UpdateContainerRequest update) {
    return update.getContainerUpdateType() == ContainerUpdateType.INCREASE_RESOURCE
        || update.getContainerUpdateType() == ContainerUpdateType.DECREASE_RESOURCE;
  }

  static MasterCalls.Resize resize(UpdateContainerRequest update) {
    return new MasterCalls.Resize(
        Records.heddle(update.getContainerId()),
        update.getContainerVersion(),
        Records.heddle(update.getCapability()));
  }

  AllocateResponse response(MasterCalls.Answer answer, List<UpdateContainerRequest> updates) {
    AllocateResponse response =
        AllocateResponse.newBuilder()
            .responseId(answer.responseId())
            .allocatedContainers(containers(answer.granted()))
            .nmTokens(nodeTokens(answer.newNodes().stream()))
            .completedContainersStatuses(answer.completed().stream().map(Answers::status).toList())
            .updatedContainers(answer.resized().stream().map(this::updated).toList())
            .updateErrors(errors(answer, updates))
            .updatedNodes(changedNodes(answer))
            .availableResources(Records.hadoop(answer.headroom()))
            .numClusterNodes(answer.nodeCount())
            .applicationPriority(Priority.newInstance(answer.priority()))
            .build();
    if (!answer.threatened().isEmpty()) {
      response.setPreemptionMessage(preemption(answer.threatened()));
    }
    return response;
  }

  List<Container> containers(List<Grant> grants) {
    if (grants.isEmpty()) {
      return List.of();
    }
    TokenSigner signer = new TokenSigner(keys);
    return grants.stream().map(grant -> container(grant, signer)).toList();
  }

  List<NMToken> nodeTokens(Stream<dev.heddle.protocol.NodeId> nodes) {
    return nodes.distinct().map(node -> tokens.nodeToken(attempt, Reports.id(node), user)).toList();
  }

  private Container container(Grant grant, TokenSigner signer) {
    ContainerToken granted = grant.token();
    ContainerId id = Records.hadoop(granted.containerId());
    NodeId node = Reports.id(granted.nodeId());
    Resource size = Records.hadoop(grant.size());
    Priority priority = Priority.newInstance(granted.priority());
    ContainerTokenIdentifier identifier =
        new ContainerTokenIdentifier(
            id,
            grant.version(),
            node.toString(),
            user,
            size,
            granted.expiry(),
            keys.signingId(),
            manager.clusterTimestamp(),
            priority,
            0,
            null,
            "",
            ContainerType.TASK,
            ExecutionType.GUARANTEED,
            granted.requestId());
    Container container =
        Container.newInstance(
            id,
            node,
            granted.nodeId().toString(),
            size,
            priority,
            tokens.containerToken(identifier, signer.sign(granted)));
    container.setAllocationRequestId(granted.requestId());
    container.setVersion(grant.version());
    return container;
  }

  private UpdatedContainer updated(MasterCalls.Resized resized) {
    return UpdatedContainer.newInstance(
        resized.grew()
            ? ContainerUpdateType.INCREASE_RESOURCE
            : ContainerUpdateType.DECREASE_RESOURCE,
        containers(List.of(resized.container())).get(0));
  }

  private static ContainerStatus status(dev.heddle.protocol.ContainerStatus status) {
    return ContainerStatus.newInstance(
        Records.hadoop(status.containerId()),
        ContainerState.COMPLETE,
        status.diagnostics(),
        status.exitStatus());
  }

  /** The reasons are the words that Hadoop's masters compare them with. */
  private static List<UpdateContainerError> errors(
      MasterCalls.Answer answer, List<UpdateContainerRequest> updates) {
    List<UpdateContainerError> errors = new ArrayList<>();
    Map<MasterCalls.Resize, UpdateContainerRequest> resizes = new HashMap<>();
    for (UpdateContainerRequest update : updates) {
      if (isResize(update)) {
        resizes.put(resize(update), update);
      } else {
        String why = "Heddle does not support " + update.getContainerUpdateType();
        errors.add(UpdateContainerError.newInstance(why, update));
      }
    }
    for (MasterCalls.RefusedResize refused : answer.refusedResizes()) {
      String reason =
          switch (refused.fault()) {
            case UNKNOWN_CONTAINER -> "INVALID_CONTAINER_ID";
            case WRONG_VERSION -> "INCORRECT_CONTAINER_VERSION_ERROR";
            case OUTSTANDING -> "UPDATE_OUTSTANDING_ERROR";
            case BAD_SIZE -> "RESOURCE_OUTSIDE_ALLOWED_RANGE";
          };
      UpdateContainerError error =
          UpdateContainerError.newInstance(reason, resizes.get(refused.resize()));
      error.setCurrentContainerVersion(refused.currentVersion());
      errors.add(error);
    }
    return errors;
  }

  private List<NodeReport> changedNodes(MasterCalls.Answer answer) {
    List<NodeReport> changed = new ArrayList<>();
    answer
        .changedNodes()
        .forEach(
            (id, state) -> {
              NodeReport report = Reports.node(lookUp(id).toBuilder().state(state).build());
              report.setNodeUpdateType(
                  switch (state) {
                    case RUNNING -> NodeUpdateType.NODE_USABLE;
                    case DECOMMISSIONING -> NodeUpdateType.NODE_DECOMMISSIONING;
                    default -> NodeUpdateType.NODE_UNUSABLE;
                  });
              changed.add(report);
            });
    return changed;
  }

  private dev.heddle.protocol.NodeReport lookUp(dev.heddle.protocol.NodeId id) {
    try {
      return manager.node(id);
    } catch (HeddleException longGone) {
      return dev.heddle.protocol.NodeReport.builder(id).build();
    }
  }

  /** Masters look at one contract or the other, by the scheduler that they were written for. */
  private static PreemptionMessage preemption(List<Grant> threatened) {
    Set<PreemptionContainer> containers = new LinkedHashSet<>();
    Map<dev.heddle.protocol.Resource, Integer> sizes = new LinkedHashMap<>();
    for (Grant grant : threatened) {
      containers.add(PreemptionContainer.newInstance(Records.hadoop(grant.token().containerId())));
      sizes.merge(grant.size(), 1, Integer::sum);
    }
    List<PreemptionResourceRequest> amounts = new ArrayList<>();
    sizes.forEach(
        (size, count) ->
            amounts.add(
                PreemptionResourceRequest.newInstance(
                    ResourceRequest.newInstance(
                        Priority.UNDEFINED, ResourceRequest.ANY, Records.hadoop(size), count))));
    return PreemptionMessage.newInstance(
        StrictPreemptionContract.newInstance(containers),
        PreemptionContract.newInstance(amounts, containers));
  }
}
