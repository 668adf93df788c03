package dev.heddle.resourcemanager;

import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.NodeState;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.internal.ContainerToken;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a master that polls, as Hadoop's do, says and hears. */
public final class MasterCalls {
  /** The count is all that the master still wants there. An empty label means the default. */
  public record Row(
      int priority,
      long requestId,
      String location,
      Resource size,
      int count,
      boolean relaxLocality,
      String label) {}

  /** The version is that of the container as the master knows it. */
  public record Resize(ContainerId id, int version, Resource size) {}

  /** An empty tracking URL leaves it as it is. */
  public record Call(
      int responseId,
      float progress,
      String trackingUrl,
      List<Row> rows,
      List<ContainerId> releases,
      List<String> blacklistAdditions,
      List<String> blacklistRemovals,
      List<Resize> resizes) {}

  /** The token has yet to be signed. The version counts the container's resizes. */
  public record Grant(ContainerToken token, Resource size, int version) {}

  public record Resized(Grant container, boolean grew) {}

  /** Why a resize is refused. */
  public enum Fault {
    UNKNOWN_CONTAINER,
    WRONG_VERSION,
    OUTSTANDING,
    BAD_SIZE
  }

  public record RefusedResize(Resize resize, Fault fault, int currentVersion) {}

  /**
   * The answer to a registration.
   *
   * @param vcoresCount whether the policy's shares and limits go by vcores too
   */
  public record Registration(
      String user,
      String queue,
      Resource largest,
      boolean vcoresCount,
      String viewAcl,
      String modifyAcl,
      List<Grant> inherited) {}

  /**
   * The answer to a call.
   *
   * @param newNodes those for which the master has no token yet, or only one of an earlier key
   * @param threatened all that will be preempted unless the pressure ends
   */
  public record Answer(
      int responseId,
      String user,
      int priority,
      List<Grant> granted,
      Set<NodeId> newNodes,
      List<ContainerStatus> completed,
      List<Resized> resized,
      List<RefusedResize> refusedResizes,
      List<Grant> threatened,
      Map<NodeId, NodeState> changedNodes,
      Resource headroom,
      int nodeCount) {}

  private MasterCalls() {}
}
