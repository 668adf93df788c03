package dev.heddle.cli;

import dev.heddle.config.Config;
import dev.heddle.config.ResourceType;
import dev.heddle.config.SchedulerSettings;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.NodeReport;
import dev.heddle.protocol.NodeState;
import dev.heddle.protocol.Resource;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** Refuses a job whose tasks the cluster could not hold even if it were otherwise empty. */
final class RoomCheck {
  /** A node that is drained or unhealthy may come back into service. */
  private static final Set<NodeState> PRESENT =
      Set.of(
          NodeState.RUNNING,
          NodeState.UNHEALTHY,
          NodeState.DECOMMISSIONING,
          NodeState.DECOMMISSIONED);

  private final List<NodeReport> nodes;
  private final List<ResourceType> types;
  private final Resource task;
  private final String remedy;

  RoomCheck(List<NodeReport> allNodes, Config config, Resource maximum, Resource asked) {
    this(allNodes, config, maximum, asked, "--memory", "--vcores");
  }

  /** Throws unless the task is within the maximum and fits some node. With none, it may wait. */
  RoomCheck(
      List<NodeReport> allNodes,
      Config config,
      Resource maximum,
      Resource asked,
      String memoryOption,
      String vcoresOption) {
    remedy = "lower " + memoryOption + " or " + vcoresOption;
    types = ResourceType.all(config);
    requireAtMost(memoryOption, asked.memoryMb(), maximum.memoryMb(), " MB", types.get(0));
    requireAtMost(vcoresOption, asked.vcores(), maximum.vcores(), "", types.get(1));
    asked
        .extras()
        .forEach(
            (name, amount) -> {
              if (amount > maximum.get(name)) {
                throw Failure.badInput(
                    maximum.get(name) == 0
                        ? "the cluster has no resource named "
                            + name
                            + "; "
                            + SchedulerSettings.RESOURCE_TYPES
                            + " lists those that it has"
                        : "--resource %s=%d is above the cluster's maximum of %d"
                            .formatted(name, amount, maximum.get(name)));
              }
            });
    task = rounded(asked);
    nodes = allNodes.stream().filter(node -> PRESENT.contains(node.state())).toList();
    Resource largest =
        nodes.stream()
            .map(NodeReport::capacity)
            .max(Comparator.comparingLong(Resource::memoryMb).thenComparingLong(Resource::vcores))
            .orElse(Resource.NONE);
    if (!nodes.isEmpty() && nodes.stream().noneMatch(node -> holds(node, task, Resource.NONE))) {
      throw Failure.badInput(
          "no node can hold a task of %s; the largest has %s; %s"
              .formatted(describe(task), describe(largest), remedy));
    }
  }

  /** Goes by memory alone, since the cluster's policy may count nothing else. */
  void requireRoomForGang(int tasks) {
    long places =
        nodes.stream()
            .mapToLong(node -> node.capacity().memoryMb() / Math.max(1, task.memoryMb()))
            .sum();
    if (!nodes.isEmpty() && places < tasks) {
      throw Failure.badInput(
          "the nodes can hold %d tasks of %d MB at once, and the gang has %d; lower -n or --memory"
              .formatted(places, task.memoryMb(), tasks));
    }
  }

  /** Throws unless a master of this size can go somewhere that leaves room for a task. */
  void requireRoomForMaster(Resource asked) {
    Resource master = rounded(asked);
    if (!nodes.isEmpty()
        && nodes.stream()
            .noneMatch(
                node -> holds(node, master, Resource.NONE) && fitsBeside(node.id(), master))) {
      throw crowdedOut(master);
    }
  }

  /** Throws if the place that the master was given leaves no room for a task. */
  void requireRoomBeside(NodeId masterNode, Resource master) {
    if (!nodes.isEmpty() && !fitsBeside(masterNode, master)) {
      throw crowdedOut(master);
    }
  }

  private boolean fitsBeside(NodeId masterNode, Resource master) {
    return nodes.stream()
        .anyMatch(node -> holds(node, task, node.id().equals(masterNode) ? master : Resource.NONE));
  }

  private Failure crowdedOut(Resource master) {
    return Failure.badInput(
        "no node can hold a task of %s beside the job's ApplicationMaster, of %s; %s, or add a node"
            .formatted(describe(task), describe(master), remedy));
  }

  private static boolean holds(NodeReport node, Resource one, Resource other) {
    return one.memoryMb() + other.memoryMb() <= node.capacity().memoryMb()
        && one.vcores() + other.vcores() <= node.capacity().vcores();
  }

  private Resource rounded(Resource asked) {
    return Resource.of(
        rounded(asked.memoryMb(), types.get(0)), rounded(asked.vcores(), types.get(1)));
  }

  /** The client's copy of the settings may have a lower maximum than the cluster's own. */
  private static long rounded(long amount, ResourceType type) {
    long raised = Math.max(amount, type.minimum());
    long whole = raised + Math.floorMod(-raised, type.increment());
    return Math.max(amount, Math.min(whole, type.maximum()));
  }

  private static void requireAtMost(
      String option, long asked, long most, String unit, ResourceType type) {
    if (asked > most) {
      throw Failure.badInput(
          "%s %d%s is above the cluster's maximum of %d%s; ask for less, or raise %s"
              .formatted(option, asked, unit, most, unit, type.maximumKey()));
    }
  }

  private static String describe(Resource size) {
    return size.memoryMb()
        + " MB and "
        + size.vcores()
        + (size.vcores() == 1 ? " vcore" : " vcores");
  }
}
