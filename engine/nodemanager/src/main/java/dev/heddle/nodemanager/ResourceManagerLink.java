package dev.heddle.nodemanager;

import dev.heddle.nodemanager.UndeliveredEnds.End;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerState;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.Resource;
import dev.heddle.transport.Outbox;
import dev.heddle.transport.WireIds;
import dev.heddle.transport.wire.ApplicationsHeldEncoder;
import dev.heddle.transport.wire.ContainerFinishedEncoder;
import dev.heddle.transport.wire.ContainerResizedEncoder;
import dev.heddle.transport.wire.ContainerStartedEncoder;
import dev.heddle.transport.wire.Flag;
import dev.heddle.transport.wire.HeartbeatEncoder;
import dev.heddle.transport.wire.NodeStatusEncoder;
import dev.heddle.transport.wire.RegisterNodeEncoder;
import dev.heddle.transport.wire.UnregisterNodeEncoder;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import org.agrona.ExpandableArrayBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.sbe.MessageEncoderFlyweight;

/**
 * What the node says to the ResourceManager, queued while the link is full. Agent's thread only.
 */
final class ResourceManagerLink {
  /** A start or an end. */
  private record Report(ContainerStatus status, boolean fenced) {
    boolean isEnd() {
      return status.state() == ContainerState.COMPLETE;
    }
  }

  private final Outbox outbox;
  private final NodeId node;
  private final String policing;
  private final String label;
  private final Clock clock;
  private final MutableDirectBuffer scratch = new ExpandableArrayBuffer(1024);
  private final Queue<Report> unsent = new ArrayDeque<>();
  private final Queue<ContainerId> unsentResizes = new ArrayDeque<>();
  private long clockOffset;

  ResourceManagerLink(Outbox outbox, NodeId node, String policing, String label, Clock clock) {
    this.outbox = outbox;
    this.node = node;
    this.policing = policing;
    this.label = label;
    this.clock = clock;
  }

  /** Notes the ResourceManager's time, and returns how far this node's clock is ahead of it. */
  long synchronise(long resourceManagerTime) {
    clockOffset = resourceManagerTime - clock.millis();
    return -clockOffset;
  }

  long resourceManagerTime() {
    return clock.millis() + clockOffset;
  }

  void reportStarted(ContainerId id) {
    unsent.add(new Report(ContainerStatus.builder(id, ContainerState.RUNNING).build(), false));
  }

  void reportResized(ContainerId id) {
    unsentResizes.add(id);
  }

  void reportEnded(ContainerStatus status) {
    unsent.add(new Report(status, false));
  }

  /** The end of a container that was not started, because its epoch is over. */
  void reportFenced(ContainerStatus status) {
    unsent.add(new Report(status, true));
  }

  /** Sends what the link will take, and returns how many reports that was. */
  int sendReports() {
    int sent = 0;
    for (; !unsent.isEmpty() && outbox.send(encode(unsent.element())); sent++) {
      unsent.remove();
    }
    for (; !unsentResizes.isEmpty() && outbox.send(resized(unsentResizes.element())); sent++) {
      unsentResizes.remove();
    }
    return sent;
  }

  int unsentReports() {
    return unsent.size();
  }

  /** Drops reports that the ResourceManager no longer wants. */
  void forgetReports() {
    unsent.clear();
    unsentResizes.clear();
  }

  /** Registers, listing what runs and every end that its master may not have heard of. */
  boolean register(NodeWatch.Status status, Collection<Launch> running, Collection<End> ends) {
    if (!sendStatus(status) || !outbox.isWritable()) {
      return false;
    }
    Resource capacity = status.capacity();
    Map<ContainerId, End> listed = new LinkedHashMap<>();
    ends.forEach(end -> listed.put(end.status().containerId(), end));
    for (Launch launch : running) {
      listed.put(
          launch.id(),
          new End(
              ContainerStatus.builder(launch.id(), ContainerState.RUNNING).build(),
              launch.tokenBytes(),
              launch.size()));
    }
    // The list stands for these reports, and the next list will if this one is refused.
    unsent.removeIf(
        report ->
            !report.isEnd() || (!report.fenced && listed.containsKey(report.status.containerId())));

    RegisterNodeEncoder message =
        new RegisterNodeEncoder()
            .wrap(scratch, 0)
            .httpPort(node.port())
            .clockMillis(clock.millis());
    RegisterNodeEncoder.ResourcesEncoder resources =
        message.resourcesCount(2 + capacity.extras().size());
    resources.next().amount(capacity.memoryMb()).name(Resource.MEMORY);
    resources.next().amount(capacity.vcores()).name(Resource.VCORES);
    capacity.extras().forEach((name, amount) -> resources.next().amount(amount).name(name));
    RegisterNodeEncoder.ContainersEncoder containers = message.containersCount(listed.size());
    for (End end : listed.values()) {
      WireIds.write(end.status().containerId(), containers.next().containerId());
      // Diagnostics give way before the message's size limit does.
      boolean roomy = message.encodedLength() < Outbox.MAX_MESSAGE_BYTES / 4;
      containers
          .finished(end.status().state() == ContainerState.COMPLETE ? Flag.YES : Flag.NO)
          .exitStatus(end.status().exitStatus())
          .memoryMb(end.size().memoryMb())
          .vcores(end.size().vcores())
          .putToken(end.token(), 0, end.token().length)
          .diagnostics(roomy ? end.status().diagnostics() : "");
    }
    return outbox.send(message.host(node.host()).label(label));
  }

  /** Skipped if the link is full, since the next says the same. */
  void heartbeat(Monitor.Use use) {
    outbox.send(
        new HeartbeatEncoder()
            .wrap(scratch, 0)
            .clockMillis(clock.millis())
            .memoryInUseMb(use.memoryMb())
            .millicoresInUse(use.millicores()));
  }

  boolean sendStatus(NodeWatch.Status status) {
    Resource capacity = status.capacity();
    NodeStatusEncoder message =
        new NodeStatusEncoder().wrap(scratch, 0).healthy(status.healthy() ? Flag.YES : Flag.NO);
    NodeStatusEncoder.ResourcesEncoder resources =
        message.resourcesCount(2 + capacity.extras().size());
    resources.next().amount(capacity.memoryMb()).name(Resource.MEMORY);
    resources.next().amount(capacity.vcores()).name(Resource.VCORES);
    capacity.extras().forEach((name, amount) -> resources.next().amount(amount).name(name));
    return outbox.send(message.healthReport(status.report()).policing(policing));
  }

  /** Asks which of these have ended, for the node may have missed being told. */
  boolean sendHeld(Collection<ApplicationId> applications) {
    ApplicationsHeldEncoder message = new ApplicationsHeldEncoder().wrap(scratch, 0);
    ApplicationsHeldEncoder.ApplicationsEncoder held =
        message.applicationsCount(applications.size());
    applications.forEach(
        id -> held.next().clusterTimestamp(id.clusterTimestamp()).application(id.id()));
    return applications.isEmpty() || outbox.send(message);
  }

  /** Sends the remaining reports and then takes leave. Returns false if the link is too full. */
  boolean unregister() {
    sendReports();
    return unsent.isEmpty() && outbox.send(new UnregisterNodeEncoder().wrap(scratch, 0));
  }

  private MessageEncoderFlyweight encode(Report report) {
    if (!report.isEnd()) {
      ContainerStartedEncoder started = new ContainerStartedEncoder().wrap(scratch, 0);
      WireIds.write(report.status.containerId(), started.containerId());
      return started;
    }
    ContainerFinishedEncoder finished = new ContainerFinishedEncoder().wrap(scratch, 0);
    WireIds.write(report.status.containerId(), finished.containerId());
    finished.fenced(report.fenced ? Flag.YES : Flag.NO);
    return finished.exitStatus(report.status.exitStatus()).diagnostics(report.status.diagnostics());
  }

  private MessageEncoderFlyweight resized(ContainerId id) {
    ContainerResizedEncoder resized = new ContainerResizedEncoder().wrap(scratch, 0);
    WireIds.write(id, resized.containerId());
    return resized;
  }
}
