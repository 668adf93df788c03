package dev.heddle.resourcemanager;

import dev.heddle.core.RefusedException;
import dev.heddle.core.ResourceType;
import dev.heddle.core.Scheduler;
import dev.heddle.protocol.FinalStatus;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.internal.AttemptState;
import dev.heddle.transport.Message;
import dev.heddle.transport.Peer;
import dev.heddle.transport.SenderId;
import dev.heddle.transport.WireIds;
import dev.heddle.transport.wire.AllocateAnswerEncoder;
import dev.heddle.transport.wire.AllocateDecoder;
import dev.heddle.transport.wire.ContainersHeldDecoder;
import dev.heddle.transport.wire.CredentialRenewedEncoder;
import dev.heddle.transport.wire.FinishMasterDecoder;
import dev.heddle.transport.wire.Flag;
import dev.heddle.transport.wire.MasterCommand;
import dev.heddle.transport.wire.MasterFinishedEncoder;
import dev.heddle.transport.wire.MasterRegisteredEncoder;
import dev.heddle.transport.wire.NameEncoder;
import dev.heddle.transport.wire.RefusedEncoder;
import dev.heddle.transport.wire.RegisterMasterDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.agrona.ExpandableArrayBuffer;
import org.agrona.MutableDirectBuffer;
import org.jspecify.annotations.Nullable;

/** Reads and answers the calls of ApplicationMasters. */
final class MasterProtocol {
  static final int NO_RESPONSE_ID = -1;

  /** Any more changes come with the next answer. */
  private static final int NODES_PER_ANSWER = 4096;

  /** Fifty grants or more. */
  private static final long STEPS_AT_ONCE = 5_000;

  private final Cluster cluster;
  private final Scheduler scheduler;
  private final Clock clock;
  private final Agenda agenda;
  private final Meters meters;
  private final int heartbeatInterval;
  private final Applications applications;
  private final Masters masters;
  private final Recovery recovery;
  private final Explanations explanations;
  private final NodeLog nodeLog;
  private final RequestReader requests;
  private final NoticeWriter notices;
  private final List<Node> changedNodes = new ArrayList<>();
  private final MutableDirectBuffer buffer = new ExpandableArrayBuffer(1024);
  private final AllocateDecoder allocate = new AllocateDecoder();
  private final AllocateAnswerEncoder answer = new AllocateAnswerEncoder();

  MasterProtocol(
      Context context,
      Applications applications,
      Masters masters,
      Nodes nodes,
      Explanations explanations,
      Recovery recovery) {
    this.recovery = recovery;
    this.explanations = explanations;
    this.cluster = context.cluster();
    this.scheduler = context.scheduler();
    this.clock = context.clock();
    this.agenda = context.agenda();
    this.meters = context.meters();
    this.heartbeatInterval = context.settings().masterHeartbeat();
    this.applications = applications;
    this.masters = masters;
    this.nodeLog = nodes.changes;
    this.requests = new RequestReader(context);
    this.notices = new NoticeWriter(context, nodes);
  }

  MasterLink open(Peer peer) {
    return new MasterLink(peer, agenda, meters, this);
  }

  void receive(MasterLink link, Message message) {
    switch (message.templateId()) {
      case AllocateDecoder.TEMPLATE_ID -> allocate(link, message.decode(allocate));
      case RegisterMasterDecoder.TEMPLATE_ID ->
          register(link, message.decode(new RegisterMasterDecoder()));
      case ContainersHeldDecoder.TEMPLATE_ID ->
          held(link, message.decode(new ContainersHeldDecoder()));
      case FinishMasterDecoder.TEMPLATE_ID ->
          finish(link, message.decode(new FinishMasterDecoder()));
      default ->
          throw new IllegalStateException(
              "the hub let a master send message type " + message.templateId());
    }
  }

  void drain(MasterLink link) {
    Attempt attempt = link.attempt;
    // The scheduler's notices are the latest attempt's, and must not reach an earlier one's link.
    if (attempt != null && attempt.state() == AttemptState.RUNNING) {
      scheduler.drainNotices(attempt.application.number(), notices.to(link));
    }
  }

  void confirmFinish(MasterLink link) {
    link.send(new MasterFinishedEncoder().wrap(buffer, 0).isUnregistered(Flag.YES));
  }

  void fail(MasterLink link, String why) {
    if (link.attempt != null) {
      applications.fail(link.attempt, why, true);
    }
  }

  void refuse(MasterLink link, String reason) {
    refuse(link, NO_RESPONSE_ID, reason);
  }

  /** Sends an answer that holds nothing but its command. */
  void command(MasterLink link, int responseId, MasterCommand command) {
    answer.wrap(buffer, 0).responseId(responseId).command(command).nodeCount(scheduler.nodeCount());
    answer.headroomCount(0);
    answer.updatedNodesCount(0);
    link.send(answer);
  }

  private void refuse(MasterLink link, int responseId, String reason) {
    link.send(new RefusedEncoder().wrap(buffer, 0).responseId(responseId).reason(reason));
  }

  /** The attempt that the link speaks for, if that is live. */
  private @Nullable Attempt liveAttempt(MasterLink link) {
    Attempt attempt = link.attempt;
    SenderId sender = link.peer.id();
    if (attempt == null && sender.clusterTimestamp() == cluster.timestamp) {
      attempt = applications.findAttempt(sender.application(), sender.attempt());
    }
    return attempt != null && attempt.isLive() ? attempt : null;
  }

  private void refuseAsOver(MasterLink link) {
    refuse(link, link.peer.id() + " has ended, or is unknown to this ResourceManager");
  }

  private void register(MasterLink link, RegisterMasterDecoder message) {
    Attempt attempt = liveAttempt(link);
    SenderId sender = link.peer.id();
    if (sender.clusterTimestamp() == cluster.timestamp
        && applications.finishedEarlier(sender.application(), sender.attempt())) {
      // The last ResourceManager committed the outcome, and died before it could say so.
      confirmFinish(link);
      return;
    }
    if (attempt == null) {
      refuseAsOver(link);
      command(link, NO_RESPONSE_ID, MasterCommand.SHUTDOWN);
      return;
    }
    try {
      masters.register(attempt, link, message.host(), message.rpcPort(), message.trackingUrl());
    } catch (HeddleException e) {
      refuse(link, e.getMessage());
      return;
    }
    link.attempt = attempt;
    link.tokenOwner = notices.owner(attempt);
    link.nodeLogPosition = nodeLog.end();
    MasterRegisteredEncoder registered = new MasterRegisteredEncoder().wrap(buffer, 0);
    registered.heartbeatIntervalMillis(heartbeatInterval);
    var types = registered.resourceTypesCount(cluster.types.count());
    for (ResourceType type : cluster.types.all()) {
      types.next().minimum(type.minimum()).maximum(type.maximum()).name(type.name());
    }
    byte[] queue = attempt.application.queue.getBytes(StandardCharsets.UTF_8);
    int length = (int) Math.min(queue.length, NameEncoder.lengthMaxValue());
    link.send(registered.putQueue(queue, 0, length));
    // Containers may have ended while it had no ResourceManager.
    drain(link);
  }

  private void held(MasterLink link, ContainersHeldDecoder message) {
    Attempt attempt = link.attempt;
    if (attempt == null || !attempt.isLive()) {
      return;
    }
    try {
      for (ContainersHeldDecoder.ContainersDecoder held : message.containers()) {
        recovery.claim(
            attempt, WireIds.read(held.containerId()), new NodeId(held.host(), held.httpPort()));
      }
    } catch (IllegalArgumentException e) {
      refuse(link, "the list of containers is malformed: " + e.getMessage());
    }
  }

  private void allocate(MasterLink link, AllocateDecoder message) {
    int id = message.responseId();
    Attempt attempt = liveAttempt(link);
    if (attempt == null) {
      // A heartbeat may cross the master's own finish, and is then no cause for alarm.
      boolean finished = link.attempt != null && link.attempt.hasUnregistered();
      command(link, id, finished ? MasterCommand.NONE : MasterCommand.SHUTDOWN);
    } else if (link.attempt == null) {
      command(link, id, MasterCommand.RESYNC);
    } else if (id == link.nextResponseId) {
      apply(link, attempt, message);
    } else if (link.lastAnswer != null && id >= 0 && after(id) == link.nextResponseId) {
      masters.heard(attempt, 0);
      link.send(link.lastAnswer);
    } else {
      refuse(link, id, "the response id is " + id + ", but " + link.nextResponseId + " is due");
    }
  }

  private void apply(MasterLink link, Attempt attempt, AllocateDecoder message) {
    int id = message.responseId();
    try {
      masters.heard(attempt, message.lastEventSeen());
    } catch (RefusedException e) {
      refuse(link, id, String.valueOf(e.getMessage()));
      return;
    }
    masters.progress(attempt, message.progress());
    renewCredential(link, attempt);
    List<String> refusals = requests.apply(attempt, message);
    for (int i = 0; i < refusals.size(); i++) {
      refuse(link, id, refusals.get(i));
    }
    if (attempt.application.unsatisfiable && !scheduler.isWaiting(attempt.application.number())) {
      explanations.flag(attempt.application);
    }
    link.nextResponseId = after(id);
    if (link.lastAnswer == null) {
      link.lastAnswer = new StoredMessage();
    }
    link.send(link.lastAnswer.copy(answer(link, attempt.application.number(), id)));
    // What fits is granted now, and does not wait for all else that this cycle has read.
    if (recovery.mayGrant()) {
      scheduler.schedule(STEPS_AT_ONCE);
      drain(link);
    }
  }

  /** Repeated with each answer until the master signs with the cluster's present key. */
  private void renewCredential(MasterLink link, Attempt attempt) {
    int held = link.peer.keyId();
    int due = cluster.keys.signingId();
    if (held < due) {
      byte[] sealed =
          cluster
              .keys
              .attemptCredential(held, attempt.id)
              .seal(cluster.keys.attemptCredential(due, attempt.id));
      CredentialRenewedEncoder renewed = new CredentialRenewedEncoder().wrap(buffer, 0);
      link.send(renewed.formerKeyId(held).keyId(due).putSealedProof(sealed, 0, sealed.length));
    }
  }

  private AllocateAnswerEncoder answer(MasterLink link, int application, int id) {
    answer.wrap(buffer, 0).responseId(id).command(MasterCommand.NONE);
    answer.nodeCount(scheduler.nodeCount());
    var headroom = answer.headroomCount(cluster.types.count());
    for (int type = 0; type < cluster.types.count(); type++) {
      headroom.next().amount(Math.max(0, scheduler.headroom(application, type)));
    }
    link.nodeLogPosition =
        nodeLog.read(
            link.nodeLogPosition, link.hasRoom() ? NODES_PER_ANSWER : 0, clock.now(), changedNodes);
    var updated = answer.updatedNodesCount(changedNodes.size());
    for (int i = 0; i < changedNodes.size(); i++) {
      Node node = changedNodes.get(i);
      updated.next().httpPort(node.id.port()).state(node.condition);
      updated.putHost(node.host, 0, node.host.length).putRack(node.rack, 0, node.rack.length);
    }
    changedNodes.clear();
    return answer;
  }

  private void finish(MasterLink link, FinishMasterDecoder message) {
    Attempt attempt = link.attempt;
    if (attempt != null && attempt.hasUnregistered()) {
      // If the outcome is not committed yet, the answer to the first call serves for both.
      if (attempt.application.state().isFinal()) {
        confirmFinish(link);
      }
    } else if (liveAttempt(link) == null) {
      refuseAsOver(link);
    } else if (attempt == null) {
      refuse(link, link.peer.id() + " cannot finish before it has registered");
    } else {
      FinalStatus status =
          switch (message.finalStatus()) {
            case SUCCEEDED -> FinalStatus.SUCCEEDED;
            case FAILED -> FinalStatus.FAILED;
            case KILLED -> FinalStatus.KILLED;
            default -> FinalStatus.UNDEFINED;
          };
      applications.finish(attempt, status, Texts.cut(message.diagnostics()), message.trackingUrl());
    }
  }

  private static int after(int responseId) {
    return (responseId + 1) & Integer.MAX_VALUE;
  }
}
