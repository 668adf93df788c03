package dev.heddle.client;

import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.NodeState;

/** A node whose state has changed. */
public final class NodeUpdate {
  private final NodeId id;
  private final String rack;
  private final NodeState state;
  private final boolean suspect;

  NodeUpdate(NodeId id, String rack, NodeState state, boolean suspect) {
    this.id = id;
    this.rack = rack;
    this.state = state;
    this.suspect = suspect;
  }

  public NodeId id() {
    return id;
  }

  public String rack() {
    return rack;
  }

  public NodeState state() {
    return state;
  }

  /**
   * Whether the node has missed two heartbeats. It counts as running, and keeps its containers,
   * until it is heard again or expires.
   */
  public boolean isSuspect() {
    return suspect;
  }

  @Override
  public String toString() {
    return id + " " + (suspect ? "SUSPECT" : state.name());
  }
}
