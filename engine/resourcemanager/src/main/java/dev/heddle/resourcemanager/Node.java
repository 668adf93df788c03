package dev.heddle.resourcemanager;

import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.internal.TokenSigner;
import dev.heddle.transport.wire.NodeCondition;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;

/** One incarnation of a node, from its registration until it is lost, replaced or shut down. */
final class Node {
  final NodeId id;

  /** The scheduler's, which reuses it once the node has gone. */
  final int handle;

  // Encoded once, for every grant carries them.
  final byte[] host;
  final byte[] rack;
  final byte[] idInTokens;

  /** Another takes its place when the NodeManager restarts with containers. */
  NodeLink link;

  /** The unfinished attempts whose masters were placed here. */
  final Set<Attempt> masters = new LinkedHashSet<>();

  /** What it has been told to kill. Their room is not free, and its size unknown, until they go. */
  final Set<ContainerId> strays = new HashSet<>();

  /** It stands in for a node on the roster that has not registered in this epoch. */
  boolean awaited;

  /** Whether the roster has it, so that a later ResourceManager would keep its containers. */
  boolean saved;

  /** Whether the roster says that it is suspect. */
  boolean savedAsSuspect;

  /** As the roster has it. */
  Resource capacity = Resource.NONE;

  boolean gone;
  boolean drained;
  boolean suspect;
  boolean unhealthy;
  String label = "";

  /** What it last said that it has. */
  long[] offered = {};

  long suspectSince;

  /** Its latest entry in the {@link NodeLog}, and what that says. */
  long logPosition;

  NodeCondition condition = NodeCondition.RUNNING;

  Node(NodeId id, String rack, int handle, NodeLink link) {
    this.id = id;
    this.handle = handle;
    this.host = id.host().getBytes(StandardCharsets.UTF_8);
    this.rack = rack.getBytes(StandardCharsets.UTF_8);
    this.idInTokens = TokenSigner.encode(id);
    this.link = link;
  }
}
