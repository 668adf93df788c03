package dev.heddle.resourcemanager;

import dev.heddle.transport.wire.EndsDeliveredEncoder;
import java.util.Arrays;
import org.agrona.ExpandableArrayBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The ends that masters have acknowledged, until their nodes are told that they may forget them. A
 * node that is not told only lists them again, and one that is told of another's ignores them.
 */
final class DeliveredEnds {
  /** A node's row has a count, and then two numbers for each end. It takes two cache lines. */
  private static final int ROW = 16;

  private static final int MOST_IN_ROW = (ROW - 1) / 2;

  private final Cluster cluster;
  private final Nodes nodes;
  private final MutableDirectBuffer buffer = new ExpandableArrayBuffer(1024);
  private final EndsDeliveredEncoder message = new EndsDeliveredEncoder();

  /** Three numbers for each end that has yet to be put in its node's row. */
  private final LongArrayList unfiled = new LongArrayList();

  private long[] rows = new long[0];

  /** Keeps the compiler from dropping the reads that fetch rows ahead. */
  @SuppressWarnings("UnusedVariable")
  private long fetched;

  DeliveredEnds(Cluster cluster, Nodes nodes) {
    this.cluster = cluster;
    this.nodes = nodes;
  }

  /**
   * @param prompt whether the node is to be told now, and not after its next heartbeat
   */
  void add(int node, int application, int attempt, long serial, boolean prompt) {
    if (node >= rows.length / ROW) {
      rows = Arrays.copyOf(rows, 2 * (node + 1) * ROW);
    }
    unfiled.addLong(prompt ? ~node : node);
    unfiled.addLong((long) application << Integer.SIZE | attempt);
    unfiled.addLong(serial);
  }

  /** Call this once the answers that masters wait for have left. Returns the messages sent. */
  int file() {
    long sum = 0;
    for (int i = 0; i < unfiled.size(); i += 3) {
      sum += rows[nodeAt(i) * ROW];
    }
    fetched += sum;
    int sent = 0;
    for (int i = 0; i < unfiled.size(); i += 3) {
      int row = nodeAt(i) * ROW;
      int count = (int) ++rows[row];
      rows[row + 2 * count - 1] = unfiled.getLong(i + 1);
      rows[row + 2 * count] = unfiled.getLong(i + 2);
      if (count == MOST_IN_ROW || unfiled.getLong(i) < 0) {
        Node node = nodes.find(nodeAt(i));
        send(nodeAt(i), node == null ? null : node.link);
        sent++;
      }
    }
    unfiled.clear();
    return sent;
  }

  /** Tells a node of its ends, if it has a link with room. Either way they are forgotten here. */
  void send(int handle, @Nullable NodeLink link) {
    int count = handle < rows.length / ROW ? (int) rows[handle * ROW] : 0;
    if (count == 0) {
      return;
    }
    int row = handle * ROW;
    rows[row] = 0;
    if (link != null && link.hasRoom()) {
      var containers = message.wrap(buffer, 0).containersCount(count);
      for (int at = row + 1; at < row + 2 * count; at += 2) {
        cluster.write(
            (int) (rows[at] >>> Integer.SIZE),
            (int) rows[at],
            rows[at + 1],
            containers.next().containerId());
      }
      link.sendUnhurried(message);
    }
  }

  private int nodeAt(int index) {
    int node = (int) unfiled.getLong(index);
    return node < 0 ? ~node : node;
  }
}
