package dev.heddle.client;

import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.Resource;
import java.util.List;

/** What has happened since an ApplicationMaster last looked. Nothing is reported twice. */
public final class Allocation {
  private final List<Container> granted;
  private final List<ContainerStatus> completed;
  private final List<NodeUpdate> updatedNodes;
  private final Resource headroom;
  private final int nodeCount;

  Allocation(
      List<Container> granted,
      List<ContainerStatus> completed,
      List<NodeUpdate> updatedNodes,
      Resource headroom,
      int nodeCount) {
    this.granted = List.copyOf(granted);
    this.completed = List.copyOf(completed);
    this.updatedNodes = List.copyOf(updatedNodes);
    this.headroom = headroom;
    this.nodeCount = nodeCount;
  }

  /** New containers, each of which answers a request. Start or release every one. */
  public List<Container> granted() {
    return granted;
  }

  /** The ends of containers that were granted earlier, released ones included. */
  public List<ContainerStatus> completed() {
    return completed;
  }

  /** The latest state of each node that has changed. */
  public List<NodeUpdate> updatedNodes() {
    return updatedNodes;
  }

  /** How much more the application could get, as of the last heartbeat. */
  public Resource headroom() {
    return headroom;
  }

  /** The size of the cluster, as of the last heartbeat. */
  public int nodeCount() {
    return nodeCount;
  }

  boolean hasNews() {
    return !granted.isEmpty() || !completed.isEmpty() || !updatedNodes.isEmpty();
  }
}
