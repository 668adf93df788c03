package dev.heddle.resourcemanager;

import dev.heddle.core.ContainerReports;
import dev.heddle.core.Scheduler;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.transport.WireIds;
import dev.heddle.transport.wire.ContainerFinishedDecoder;
import dev.heddle.transport.wire.ContainerIdDecoder;
import dev.heddle.transport.wire.Flag;
import java.util.List;
import org.agrona.DirectBuffer;
import org.agrona.ExpandableArrayBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.collections.IntArrayList;

/**
 * Gathers the starts and ends that nodes report, since the scheduler takes many much faster than
 * one at a time. They must be {@linkplain #apply applied} before any node comes or goes.
 */
final class NodeReports {
  private static final int MOST = 128;

  private final Cluster cluster;
  private final Scheduler scheduler;
  private final Nodes nodes;
  private final Recovery recovery;
  private final ContainerReports gathered = new ContainerReports();

  // Each report as it came, for the few that the scheduler will not know: its node, where its
  // bytes begin, and for an end the length of its block. A start has 0 there.
  private final IntArrayList notes = new IntArrayList();
  private final MutableDirectBuffer copies = new ExpandableArrayBuffer(1 << 14);
  private int copied;

  NodeReports(Context context, Nodes nodes, Recovery recovery) {
    this.cluster = context.cluster();
    this.scheduler = context.scheduler();
    this.nodes = nodes;
    this.recovery = recovery;
  }

  void started(int node, ContainerIdDecoder id) {
    if (cluster.owns(id)) {
      gathered.started(node, id.application(), id.attempt(), cluster.serial(id));
      note(node, id.buffer(), id.offset(), id.encodedLength(), 0);
    } else {
      apply();
      startedUnknown(nodes.get(node), id);
    }
  }

  void finished(int node, ContainerFinishedDecoder message) {
    ContainerIdDecoder id = message.containerId();
    if (cluster.owns(id)) {
      int block = message.encodedLength();
      gathered.finished(
          node,
          id.application(),
          id.attempt(),
          cluster.serial(id),
          message.exitStatus(),
          Texts.cut(message.diagnostics()));
      note(node, message.buffer(), message.offset(), message.encodedLength(), block);
    } else {
      apply();
      finishedUnknown(nodes.get(node), message);
    }
  }

  void apply() {
    if (gathered.size() == 0) {
      return;
    }
    scheduler.apply(gathered);
    for (int i = 0; i < gathered.size(); i++) {
      if (!gathered.wasKnown(i)) {
        Node node = nodes.get(notes.getInt(3 * i));
        int offset = notes.getInt(3 * i + 1);
        int block = notes.getInt(3 * i + 2);
        if (block == 0) {
          startedUnknown(node, new ContainerIdDecoder().wrap(copies, offset));
        } else {
          int version = ContainerFinishedDecoder.SCHEMA_VERSION;
          finishedUnknown(
              node, new ContainerFinishedDecoder().wrap(copies, offset, block, version));
        }
      }
    }
    gathered.clear();
    notes.clear();
    copied = 0;
  }

  /** Has a node stop containers that the scheduler does not have. */
  void stopStrays(Node node, List<ContainerId> strays) {
    node.strays.addAll(strays);
    nodes.review(node);
    for (ContainerId id : strays) {
      node.link.stopUnknown(
          id,
          ExitStatus.KILLED_BY_RESOURCEMANAGER,
          "Container stopped because the ResourceManager does not know it");
    }
  }

  private void note(int node, DirectBuffer bytes, int offset, int length, int block) {
    notes.addInt(node);
    notes.addInt(copied);
    notes.addInt(block);
    copies.putBytes(copied, bytes, offset, length);
    copied += length;
    if (gathered.size() == MOST || copied > Texts.LONGEST) {
      apply();
    }
  }

  private void startedUnknown(Node node, ContainerIdDecoder id) {
    ContainerId stray = WireIds.readOrNull(id);
    if (stray != null) {
      stopStrays(node, List.of(stray));
    }
  }

  private void finishedUnknown(Node node, ContainerFinishedDecoder message) {
    ContainerId id = WireIds.readOrNull(message.containerId());
    if (id != null) {
      if (node.strays.remove(id)) {
        nodes.review(node);
      }
      recovery.endedUnknown(
          node,
          id,
          message.fenced() == Flag.YES,
          message.exitStatus(),
          Texts.cut(message.diagnostics()));
    }
  }
}
