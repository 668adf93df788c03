package dev.heddle.resourcemanager;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.internal.Credential;
import dev.heddle.transport.RelayLink;
import dev.heddle.transport.SenderId;
import dev.heddle.transport.SenderKey;
import dev.heddle.transport.wire.AllocateAnswerDecoder;
import dev.heddle.transport.wire.AllocateEncoder;
import dev.heddle.transport.wire.CompletedDecoder;
import dev.heddle.transport.wire.ContainersHeldEncoder;
import dev.heddle.transport.wire.FinishMasterEncoder;
import dev.heddle.transport.wire.Flag;
import dev.heddle.transport.wire.GrantedDecoder;
import dev.heddle.transport.wire.MasterFinishedDecoder;
import dev.heddle.transport.wire.MasterOutcome;
import dev.heddle.transport.wire.MasterRegisteredDecoder;
import dev.heddle.transport.wire.RefusedDecoder;
import dev.heddle.transport.wire.RegisterMasterEncoder;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.agrona.sbe.MessageEncoderFlyweight;

/** An ApplicationMaster with a real link, which says what it is told to. */
final class FakeMaster implements AutoCloseable {
  record Request(int priority, String location, int count, List<Long> amounts) {
    Request(int priority, String location, int count, long... amounts) {
      this(priority, location, count, Arrays.stream(amounts).boxed().toList());
    }
  }

  final AttemptId attempt;
  final Credential credential;
  final Inbox inbox = new Inbox();
  final RelayLink link;
  int nextId;
  volatile long lastSeen;
  float progress;
  String trackingUrl = "http://master-host/ui";

  FakeMaster(InetSocketAddress relay, Credential credential) {
    this.credential = credential;
    attempt = credential.attempt();
    SenderId sender = SenderId.master(id().clusterTimestamp(), id().id(), attempt.attempt());
    SenderKey key = new SenderKey(sender, credential.keyId(), credential.linkKey());
    link = RelayLink.connect(relay, key, inbox, TestCluster.PATIENCE);
  }

  static Request anywhere(int count) {
    return new Request(1, "*", count, 1024, 1);
  }

  ApplicationId id() {
    return attempt.applicationId();
  }

  ContainerId container(long sequence) {
    return ContainerId.of(attempt, 0, sequence);
  }

  void sendRegister() {
    RegisterMasterEncoder message = new RegisterMasterEncoder().wrap(FakeNode.buffer(), 0);
    send(message.rpcPort(4711).host("master-host").trackingUrl(trackingUrl));
  }

  FakeMaster register() {
    sendRegister();
    inbox.next(new MasterRegisteredDecoder());
    return this;
  }

  void hold(NodeId node, ContainerId... containers) {
    ContainersHeldEncoder message = new ContainersHeldEncoder().wrap(FakeNode.buffer(), 0);
    var each = message.containersCount(containers.length);
    for (ContainerId container : containers) {
      Inbox.write(container, each.next().containerId());
      each.httpPort(node.port()).host(node.host());
    }
    send(message);
  }

  AllocateAnswerDecoder allocate(Request... requests) {
    return allocate(List.of(requests), List.of(), List.of());
  }

  AllocateAnswerDecoder allocate(
      List<Request> requests, List<ContainerId> releases, List<String> blacklist) {
    int id = nextId++;
    send(call(id, requests, releases, blacklist));
    AllocateAnswerDecoder answer = inbox.next(new AllocateAnswerDecoder());
    assertThat(answer.responseId()).isEqualTo(id);
    return answer;
  }

  AllocateEncoder call(int id, Request... requests) {
    return call(id, List.of(requests), List.of(), List.of());
  }

  private AllocateEncoder call(
      int id, List<Request> requests, List<ContainerId> releases, List<String> blacklist) {
    AllocateEncoder message = new AllocateEncoder().wrap(FakeNode.buffer(), 0);
    message.responseId(id).lastEventSeen(lastSeen).progress(progress);
    var rows = message.requestsCount(requests.size());
    for (Request request : requests) {
      rows.next().priority(request.priority).requestId(7).relaxLocality(Flag.YES).gang(Flag.NO);
      var amounts = rows.containers(request.count).resourcesCount(request.amounts.size());
      request.amounts.forEach(amount -> amounts.next().amount(amount));
      rows.location(request.location).label("");
    }
    var released = message.releasesCount(releases.size());
    releases.forEach(container -> Inbox.write(container, released.next().containerId()));
    var added = message.blacklistAdditionsCount(blacklist.size());
    blacklist.forEach(name -> added.next().location(name));
    message.blacklistRemovalsCount(0);
    message.resizesCount(0);
    return message;
  }

  /** Each changed node of one more answer, as its port and its condition. */
  List<String> nodeChanges() {
    AllocateAnswerDecoder answer = allocate();
    answer.headroom().forEach(AllocateAnswerDecoder.HeadroomDecoder::sbeSkip);
    List<String> changes = new ArrayList<>();
    for (AllocateAnswerDecoder.UpdatedNodesDecoder node : answer.updatedNodes()) {
      changes.add(node.httpPort() + " " + node.state());
      node.sbeSkip();
    }
    return changes;
  }

  GrantedDecoder nextGrant() {
    GrantedDecoder grant = inbox.next(new GrantedDecoder());
    lastSeen = Math.max(lastSeen, grant.eventNumber());
    return grant;
  }

  ContainerId obtain() {
    allocate(anywhere(1));
    return Inbox.read(nextGrant().containerId());
  }

  CompletedDecoder nextCompletion() {
    return inbox.next(new CompletedDecoder());
  }

  String nextRefusal() {
    return inbox.next(new RefusedDecoder()).reason();
  }

  void sendFinish(MasterOutcome outcome) {
    FinishMasterEncoder message = new FinishMasterEncoder().wrap(FakeNode.buffer(), 0);
    send(message.finalStatus(outcome).diagnostics("all done").trackingUrl(""));
  }

  void finish(MasterOutcome outcome) {
    sendFinish(outcome);
    assertThat(inbox.next(new MasterFinishedDecoder()).isUnregistered()).isEqualTo(Flag.YES);
  }

  void send(MessageEncoderFlyweight message) {
    if (!link.send(message)) {
      TestCluster.eventually(() -> assertThat(link.send(message)).isTrue());
    }
  }

  @Override
  public void close() {
    link.close();
  }
}
