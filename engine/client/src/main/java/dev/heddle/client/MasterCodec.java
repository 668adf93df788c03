package dev.heddle.client;

import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.FinalStatus;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.NodeState;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.ResourceRequest;
import dev.heddle.transport.WireIds;
import dev.heddle.transport.wire.AllocateAnswerDecoder;
import dev.heddle.transport.wire.AllocateEncoder;
import dev.heddle.transport.wire.CompletedDecoder;
import dev.heddle.transport.wire.ContainersHeldEncoder;
import dev.heddle.transport.wire.FinishMasterEncoder;
import dev.heddle.transport.wire.Flag;
import dev.heddle.transport.wire.GrantedDecoder;
import dev.heddle.transport.wire.MasterOutcome;
import dev.heddle.transport.wire.MasterRegisteredDecoder;
import dev.heddle.transport.wire.NodeCondition;
import dev.heddle.transport.wire.RegisterMasterEncoder;
import dev.heddle.transport.wire.ResizedDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.agrona.ExpandableArrayBuffer;

/** Turns a master's calls into messages, and messages into records. An encoder is used at once. */
final class MasterCodec {
  private static final int LONGEST_NAME = 1024;
  private static final int LONGEST_DIAGNOSTICS = 65_536;

  private final ExpandableArrayBuffer scratch = new ExpandableArrayBuffer();

  /** The cluster's resource types, which index every list of amounts. */
  private List<String> types = List.of();

  /** The parts of one Allocate message that change what the master has or wants. */
  record Changes(
      List<ResourceRequest> requests,
      List<ContainerId> releases,
      List<String> blacklisted,
      List<String> unblacklisted,
      Map<ContainerId, Resource> resizes) {}

  record Answer(Resource headroom, List<NodeUpdate> nodes) {}

  List<String> types() {
    return types;
  }

  RegisterMasterEncoder register(String host, int rpcPort, String trackingUrl) {
    return new RegisterMasterEncoder()
        .wrap(scratch, 0)
        .rpcPort(rpcPort)
        .host(checkName("the host", host))
        .trackingUrl(checkName("the tracking URL", trackingUrl));
  }

  AllocateEncoder allocate(int responseId, long lastSeen, float progress, Changes changes) {
    AllocateEncoder out = new AllocateEncoder().wrap(scratch, 0);
    out.responseId(responseId).lastEventSeen(lastSeen).progress(progress);
    var requests = out.requestsCount(changes.requests().size());
    for (ResourceRequest request : changes.requests()) {
      requests
          .next()
          .priority(request.priority())
          .requestId(request.requestId())
          .relaxLocality(request.relaxLocality() ? Flag.YES : Flag.NO)
          .gang(request.isGang() ? Flag.YES : Flag.NO)
          .containers(request.count());
      var amounts = requests.resourcesCount(types.size());
      for (String type : types) {
        amounts.next().amount(request.capability().get(type));
      }
      requests.location(request.resourceName()).label(request.label());
    }
    var releases = out.releasesCount(changes.releases().size());
    for (ContainerId id : changes.releases()) {
      WireIds.write(id, releases.next().containerId());
    }
    var additions = out.blacklistAdditionsCount(changes.blacklisted().size());
    for (String name : changes.blacklisted()) {
      additions.next().location(name);
    }
    var removals = out.blacklistRemovalsCount(changes.unblacklisted().size());
    for (String name : changes.unblacklisted()) {
      removals.next().location(name);
    }
    var resizes = out.resizesCount(changes.resizes().size());
    for (Map.Entry<ContainerId, Resource> resize : changes.resizes().entrySet()) {
      WireIds.write(resize.getKey(), resizes.next().containerId());
      var amounts = resizes.resourcesCount(types.size());
      for (String type : types) {
        amounts.next().amount(resize.getValue().get(type));
      }
    }
    return out;
  }

  ContainersHeldEncoder held(Map<ContainerId, NodeId> containers) {
    ContainersHeldEncoder out = new ContainersHeldEncoder().wrap(scratch, 0);
    var each = out.containersCount(containers.size());
    containers.forEach(
        (id, node) -> {
          WireIds.write(id, each.next().containerId());
          each.httpPort(node.port()).host(node.host());
        });
    return out;
  }

  FinishMasterEncoder finish(FinalStatus status, String diagnostics, String trackingUrl) {
    return new FinishMasterEncoder()
        .wrap(scratch, 0)
        .finalStatus(MasterOutcome.valueOf(status.name()))
        .diagnostics(diagnostics.substring(0, Math.min(diagnostics.length(), LONGEST_DIAGNOSTICS)))
        .trackingUrl(checkName("the tracking URL", trackingUrl));
  }

  Registration registration(MasterRegisteredDecoder in) {
    Resource minimum = Resource.NONE;
    Resource maximum = Resource.NONE;
    List<String> names = new ArrayList<>();
    for (var type : in.resourceTypes()) {
      long least = type.minimum();
      long most = type.maximum();
      String name = type.name();
      names.add(name);
      minimum = minimum.with(name, least);
      maximum = maximum.with(name, most);
    }
    types = List.copyOf(names);
    return new Registration(in.queue(), minimum, maximum);
  }

  RequestTable.Grant grant(GrantedDecoder in) {
    Resource resource = Resource.NONE;
    int index = 0;
    for (var amount : in.resources()) {
      resource = resource.with(types.get(index++), amount.amount());
    }
    NodeId node = new NodeId(in.host(), in.httpPort());
    String rack = in.rack();
    byte[] token = new byte[in.tokenLength()];
    in.getToken(token, 0, token.length);
    Container container =
        Container.builder(WireIds.read(in.containerId()), node, resource)
            .priority(in.priority())
            .requestId(in.requestId())
            .token(token)
            .build();
    return new RequestTable.Grant(
        container, rack, in.consumedHostRow() == Flag.YES, in.consumedRackRow() == Flag.YES);
  }

  Resource size(ResizedDecoder in) {
    Resource size = Resource.NONE;
    int index = 0;
    for (var amount : in.resources()) {
      size = size.with(types.get(index++), amount.amount());
    }
    return size;
  }

  ContainerStatus completion(CompletedDecoder in) {
    return ContainerStatus.completed(
        WireIds.read(in.containerId()), in.exitStatus(), in.diagnostics());
  }

  Answer answer(AllocateAnswerDecoder in) {
    Resource headroom = Resource.NONE;
    int index = 0;
    for (var amount : in.headroom()) {
      headroom = headroom.with(types.get(index++), Math.max(0, amount.amount()));
    }
    List<NodeUpdate> nodes = new ArrayList<>();
    for (var node : in.updatedNodes()) {
      boolean suspect = node.state() == NodeCondition.SUSPECT;
      NodeState state = suspect ? NodeState.RUNNING : NodeState.valueOf(node.state().name());
      NodeId id = new NodeId(node.host(), node.httpPort());
      nodes.add(new NodeUpdate(id, node.rack(), state, suspect));
    }
    return new Answer(headroom, nodes);
  }

  static String checkName(String what, String name) {
    if (name.length() > LONGEST_NAME) {
      throw new HeddleException(
          HeddleException.Kind.INVALID,
          what + " has " + name.length() + " characters, and the limit is " + LONGEST_NAME);
    }
    return name;
  }
}
