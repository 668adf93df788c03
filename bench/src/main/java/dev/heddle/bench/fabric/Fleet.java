package dev.heddle.bench.fabric;

import java.util.List;

/**
 * What is simulated.
 *
 * @param relayed how many of the nodes have connections of their own to a real relay
 * @param sessions the Aeron sessions that the other nodes and the masters share
 * @param containers how many run before each new one is matched by one that ends
 * @param ask how many containers a master asks for at a time
 * @param queues which the applications are dealt to
 */
public record Fleet(
    int nodes,
    int relayed,
    int sessions,
    int masters,
    int containers,
    int ask,
    List<String> queues) {
  static final int CONTAINER_MB = 1024;
  static final int NODES_PER_RACK = 40;

  /** The hosts are loopback addresses, so no name is looked up and no other machine is called. */
  private static final int OCTET = 250;

  /** Nobody serves on it. */
  static final int PORT = 9;

  public Fleet {
    require(nodes >= 1 && nodes <= 2_000_000, "there must be 1 to 2,000,000 nodes");
    require(relayed >= 0 && relayed <= Math.min(nodes, 16_000), "too many nodes are relayed");
    require(sessions >= 1 && sessions <= 250, "there must be 1 to 250 sessions");
    require(masters >= 1 && masters <= 100_000, "there must be 1 to 100,000 masters");
    require(containers >= 1 && containers <= 4_000_000, "there must be 1 to 4,000,000 containers");
    require(ask >= 1 && ask <= 100_000, "an ask must be for 1 to 100,000 containers");
    require(!queues.isEmpty(), "there must be a queue");
  }

  static String host(int node) {
    return "127."
        + (1 + node / (OCTET * OCTET))
        + "."
        + node / OCTET % OCTET
        + "."
        + (1 + node % OCTET);
  }

  /** The inverse of {@link #host}. For other text it is any number. */
  static int nodeOf(byte[] host, int length) {
    int node = 0;
    int part = 0;
    for (int i = "127.".length(); i < length; i++) {
      if (host[i] == '.') {
        node = (node + part) * OCTET;
        part = 0;
      } else {
        part = part * 10 + host[i] - '0';
      }
    }
    return node + part - OCTET * OCTET - 1;
  }

  /** How many containers a node holds, which leaves the cluster about three fifths full. */
  int slots() {
    return (int) Math.ceil(1.6 * Math.max(containers, 4L * ask) / nodes);
  }

  /** They are spread evenly, so that they get their share of the grants. */
  boolean isRelayed(int node) {
    return (long) node * relayed % nodes < relayed;
  }

  private static void require(boolean condition, String complaint) {
    if (!condition) {
      throw new IllegalArgumentException(complaint);
    }
  }
}
