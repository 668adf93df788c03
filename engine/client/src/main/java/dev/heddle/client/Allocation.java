package dev.heddle.client;

import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.Resource;
import java.util.List;
import java.util.Map;

/** What has happened since an ApplicationMaster last looked. Nothing is reported twice. */
public final class Allocation {
  private final List<Container> granted;
  private final List<ContainerStatus> completed;
  private final List<NodeUpdate> updatedNodes;
  private final List<ContainerId> warned;
  private final List<ContainerId> reprieved;
  private final Map<ContainerId, Resource> resized;
  private final Resource headroom;
  private final int nodeCount;

  Allocation(
      List<Container> granted,
      List<ContainerStatus> completed,
      List<NodeUpdate> updatedNodes,
      List<ContainerId> warned,
      List<ContainerId> reprieved,
      Map<ContainerId, Resource> resized,
      Resource headroom,
      int nodeCount) {
    this.granted = List.copyOf(granted);
    this.completed = List.copyOf(completed);
    this.updatedNodes = List.copyOf(updatedNodes);
    this.warned = List.copyOf(warned);
    this.reprieved = List.copyOf(reprieved);
    this.resized = Map.copyOf(resized);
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

  /** Containers that will be preempted after the cluster's grace, unless they end first. */
  public List<ContainerId> preemptionWarnings() {
    return warned;
  }

  /** Containers whose warning is withdrawn. */
  public List<ContainerId> reprieves() {
    return reprieved;
  }

  /** The new sizes of containers whose nodes have applied a {@link MasterClient#resize}. */
  public Map<ContainerId, Resource> resized() {
    return resized;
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
    return !granted.isEmpty()
        || !completed.isEmpty()
        || !updatedNodes.isEmpty()
        || !warned.isEmpty()
        || !reprieved.isEmpty()
        || !resized.isEmpty();
  }
}
