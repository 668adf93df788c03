package dev.heddle.resourcemanager;

import dev.heddle.core.Scheduler;
import dev.heddle.transport.wire.ContainerIdDecoder;
import dev.heddle.transport.wire.Flag;
import dev.heddle.transport.wire.RegisterNodeDecoder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The containers that a node lists as it registers. */
final class NodeListing {
  record Id(long clusterTimestamp, int epoch, int application, int attempt, long sequence) {
    static Id of(ContainerIdDecoder id) {
      return new Id(
          id.clusterTimestamp(), id.epoch(), id.application(), id.attempt(), id.sequence());
    }
  }

  private record Entry(Id id, boolean ours, boolean finished, int exitStatus, String diagnostics) {}

  private final Cluster cluster;
  private final List<Entry> entries = new ArrayList<>();

  NodeListing(RegisterNodeDecoder.ContainersDecoder containers, Cluster cluster) {
    this.cluster = cluster;
    for (RegisterNodeDecoder.ContainersDecoder container : containers) {
      Id id = Id.of(container.containerId());
      boolean ours = cluster.owns(container.containerId());
      boolean finished = container.finished() == Flag.YES;
      int exitStatus = container.exitStatus();
      container.skipToken();
      entries.add(new Entry(id, ours, finished, exitStatus, Texts.cut(container.diagnostics())));
    }
  }

  boolean isEmpty() {
    return entries.isEmpty();
  }

  long running() {
    return entries.stream().filter(entry -> !entry.finished).count();
  }

  /** Brings the scheduler up to date with the node, and returns what runs there unknown to it. */
  List<Id> reconcile(Scheduler scheduler, int node) {
    List<Id> unknown = new ArrayList<>();
    Set<Id> held = new HashSet<>();
    for (Entry entry : entries) {
      Id id = entry.id;
      if (entry.finished) {
        if (entry.ours) {
          scheduler.containerFinished(
              node, id.application, id.attempt, id.sequence, entry.exitStatus, entry.diagnostics);
        }
      } else if (entry.ours
          && scheduler.containerStarted(node, id.application, id.attempt, id.sequence)) {
        held.add(id);
      } else {
        unknown.add(id);
      }
    }
    scheduler.rejoinNode(
        node,
        container ->
            held.contains(
                new Id(
                    cluster.timestamp,
                    cluster.epoch,
                    container.application(),
                    container.attempt(),
                    container.sequence())),
        "Container released on a node that restarted without it");
    return unknown;
  }
}
