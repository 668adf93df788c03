package dev.heddle.nodemanager;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerState;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.Resource;
import dev.heddle.transport.Outbox;
import dev.heddle.transport.wire.ApplicationsHeldEncoder;
import dev.heddle.transport.wire.ContainerFinishedEncoder;
import dev.heddle.transport.wire.ContainerIdDecoder;
import dev.heddle.transport.wire.ContainerIdEncoder;
import dev.heddle.transport.wire.ContainerResizedEncoder;
import dev.heddle.transport.wire.ContainerStartedEncoder;
import dev.heddle.transport.wire.Flag;
import dev.heddle.transport.wire.HeartbeatEncoder;
import dev.heddle.transport.wire.NodeStatusEncoder;
import dev.heddle.transport.wire.RegisterNodeEncoder;
import dev.heddle.transport.wire.UnregisterNodeEncoder;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Queue;
import org.agrona.ExpandableArrayBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.sbe.MessageEncoderFlyweight;

/**
 * What the node says to the ResourceManager, queued while the link is full. Agent's thread only.
 */
final class ResourceManagerLink {
  /** More than the link can hold unacknowledged, and so can lose in a reset. */
  private static final int RECENT_BYTES = 512 << 10;

  private static final int REPORT_OVERHEAD_BYTES = 48;

  /** A start or an end. */
  private static final class Report {
    final ContainerStatus status;
    final byte[] token;

    Report(ContainerStatus status, byte[] token) {
      this.status = status;
      this.token = token;
    }

    boolean isEnd() {
      return status.state() == ContainerState.COMPLETE;
    }

    int size() {
      return REPORT_OVERHEAD_BYTES + status.diagnostics().length();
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
  private final Queue<Report> recentEnds = new ArrayDeque<>();
  private int recentBytes;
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
    unsent.add(
        new Report(ContainerStatus.builder(id, ContainerState.RUNNING).build(), new byte[0]));
  }

  void reportResized(ContainerId id) {
    unsentResizes.add(id);
  }

  /** Queues an end. The token is empty for a container that this report did not see start. */
  void reportEnded(ContainerStatus status, byte[] token) {
    unsent.add(new Report(status, token));
  }

  /** Sends what the link will take, and returns how many reports that was. */
  int sendReports() {
    int sent = 0;
    for (; !unsent.isEmpty() && outbox.send(encode(unsent.element())); sent++) {
      rememberIfEnd(unsent.remove());
    }
    for (; !unsentResizes.isEmpty() && outbox.send(resized(unsentResizes.element())); sent++) {
      unsentResizes.remove();
    }
    return sent;
  }

  /** Drops reports that the ResourceManager no longer wants. */
  void forgetReports() {
    unsent.clear();
    unsentResizes.clear();
    recentEnds.clear();
    recentBytes = 0;
  }

  /** Registers, listing what runs and every end that may not have arrived. */
  boolean register(NodeWatch.Status status, Collection<Launch> running) {
    if (!sendStatus(status) || !outbox.isWritable()) {
      return false;
    }
    Resource capacity = status.capacity();
    List<Report> listed = new ArrayList<>(recentEnds);
    unsent.stream().filter(Report::isEnd).forEach(listed::add);
    listed.removeIf(report -> report.token.length == 0);
    for (Launch launch : running) {
      listed.add(
          new Report(
              ContainerStatus.builder(launch.id(), ContainerState.RUNNING).build(),
              launch.tokenBytes()));
    }
    // The list stands for the starts. The ends stay queued, in case this registration is refused.
    unsent.removeIf(report -> !report.isEnd());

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
    for (Report report : listed) {
      write(report.status.containerId(), containers.next().containerId());
      // Diagnostics give way before the message's size limit does.
      boolean roomy = message.encodedLength() < Outbox.MAX_MESSAGE_BYTES / 4;
      containers
          .finished(report.isEnd() ? Flag.YES : Flag.NO)
          .exitStatus(report.status.exitStatus())
          .putToken(report.token, 0, report.token.length)
          .diagnostics(roomy ? report.status.diagnostics() : "");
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

  boolean hasUnsentReports() {
    return !unsent.isEmpty();
  }

  /** Sends the remaining reports and then takes leave. Returns false if the link is too full. */
  boolean unregister() {
    sendReports();
    return unsent.isEmpty() && outbox.send(new UnregisterNodeEncoder().wrap(scratch, 0));
  }

  static ContainerId read(ContainerIdDecoder id) {
    ApplicationId application = new ApplicationId(id.clusterTimestamp(), id.application());
    return ContainerId.of(new AttemptId(application, id.attempt()), id.epoch(), id.sequence());
  }

  static void write(ContainerId id, ContainerIdEncoder out) {
    out.clusterTimestamp(id.applicationId().clusterTimestamp())
        .epoch(id.epoch())
        .application(id.applicationId().id())
        .attempt(id.attemptId().attempt())
        .sequence(id.sequence());
  }

  private MessageEncoderFlyweight encode(Report report) {
    if (!report.isEnd()) {
      ContainerStartedEncoder started = new ContainerStartedEncoder().wrap(scratch, 0);
      write(report.status.containerId(), started.containerId());
      return started;
    }
    ContainerFinishedEncoder finished = new ContainerFinishedEncoder().wrap(scratch, 0);
    write(report.status.containerId(), finished.containerId());
    return finished.exitStatus(report.status.exitStatus()).diagnostics(report.status.diagnostics());
  }

  private MessageEncoderFlyweight resized(ContainerId id) {
    ContainerResizedEncoder resized = new ContainerResizedEncoder().wrap(scratch, 0);
    write(id, resized.containerId());
    return resized;
  }

  private void rememberIfEnd(Report report) {
    if (report.isEnd()) {
      recentEnds.add(report);
      recentBytes += report.size();
      while (recentBytes > RECENT_BYTES) {
        recentBytes -= recentEnds.remove().size();
      }
    }
  }
}
