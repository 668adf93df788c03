package dev.heddle.resourcemanager;

import dev.heddle.core.Scheduler;
import dev.heddle.protocol.ContainerId;
import dev.heddle.transport.WireIds;
import dev.heddle.transport.wire.Flag;
import dev.heddle.transport.wire.RegisterNodeDecoder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The containers that a node lists as it registers. */
final class NodeListing {
  @SuppressWarnings("ArrayRecordComponent") // Entries are never compared.
  record Entry(
      ContainerId id,
      boolean finished,
      int exitStatus,
      long memoryMb,
      long vcores,
      byte[] token,
      String diagnostics) {}

  private final Cluster cluster;
  private final List<Entry> entries = new ArrayList<>();

  /** Throws {@link IllegalArgumentException} at a malformed id. */
  NodeListing(RegisterNodeDecoder.ContainersDecoder containers, Cluster cluster) {
    this.cluster = cluster;
    for (RegisterNodeDecoder.ContainersDecoder container : containers) {
      byte[] token = new byte[container.tokenLength()];
      container.getToken(token, 0, token.length);
      entries.add(
          new Entry(
              WireIds.read(container.containerId()),
              container.finished() == Flag.YES,
              container.exitStatus(),
              container.memoryMb(),
              container.vcores(),
              token,
              Texts.cut(container.diagnostics())));
    }
  }

  List<Entry> entries() {
    return entries;
  }

  boolean isEmpty() {
    return entries.isEmpty();
  }

  long running() {
    return entries.stream().filter(entry -> !entry.finished).count();
  }

  /** Brings the scheduler up to date with the node, and returns what runs there unknown to it. */
  List<ContainerId> reconcile(Scheduler scheduler, int node) {
    List<ContainerId> unknown = new ArrayList<>();
    Set<ContainerId> held = new HashSet<>();
    for (Entry entry : entries) {
      ContainerId id = entry.id;
      int application = id.applicationId().id();
      int attempt = id.attemptId().attempt();
      if (entry.finished) {
        if (cluster.owns(id)) {
          scheduler.containerFinished(
              node, application, attempt, cluster.serial(id), entry.exitStatus, entry.diagnostics);
        }
      } else if (cluster.owns(id)
          && scheduler.containerStarted(node, application, attempt, cluster.serial(id))) {
        held.add(id);
      } else {
        unknown.add(id);
      }
    }
    scheduler.rejoinNode(
        node,
        container -> held.contains(cluster.containerId(container)),
        "Container released on a node that restarted without it");
    return unknown;
  }
}
