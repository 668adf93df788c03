package dev.heddle.cli;

import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.config.Config;
import dev.heddle.config.ResourceType;
import dev.heddle.config.SchedulerSettings;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.NodeReport;
import dev.heddle.protocol.NodeState;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.ReportJson;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/**
 * Refuses a job whose tasks the cluster could not hold even if it were otherwise empty. It goes by
 * the ResourceManager's rules for sizes, of which a client's own settings may know nothing.
 */
final class RoomCheck {
  /** A node that is drained or unhealthy may come back into service. */
  static final Set<NodeState> PRESENT =
      Set.of(
          NodeState.RUNNING,
          NodeState.UNHEALTHY,
          NodeState.DECOMMISSIONING,
          NodeState.DECOMMISSIONED);

  /** One resource's. If it does not count, a node may hold any amount of it. */
  private record Rule(String name, long minimum, long increment, long maximum, boolean counts) {
    static Rule read(JsonObject json) {
      return new Rule(
          json.string("name"),
          json.longValue("minimum"),
          json.longValue("increment"),
          json.longValue("maximum"),
          json.bool("counts", true));
    }

    long round(long amount) {
      return amount <= minimum
          ? minimum
          : Math.min(amount + Math.floorMod(-amount, increment), maximum);
    }
  }

  private final List<NodeReport> nodes;
  private final List<Rule> rules;
  private final Resource task;
  private final String remedy;

  /** What the check needs to know of a cluster. */
  static final class Survey {
    private final List<NodeReport> nodes;
    private final List<Rule> rules;
    private final List<ResourceType> configured;

    Survey(HttpCaller resourceManager, Config config) {
      nodes =
          resourceManager.get(ClusterAccess.NODES, ReportJson::readNodes).stream()
              .filter(node -> PRESENT.contains(node.state()))
              .toList();
      rules =
          resourceManager.get(
              "/ws/v1/cluster/resource-types", json -> json.objects("resourceTypes", Rule::read));
      configured = ResourceType.all(config);
    }

    /** Those of the nodes that take containers now. */
    long vcores() {
      return nodes.stream()
          .filter(node -> node.state() == NodeState.RUNNING)
          .mapToLong(node -> node.capacity().vcores())
          .sum();
    }

    private void requireAtMost(int type, String option, long asked, String unit) {
      long most = rules.get(type).maximum;
      if (asked > most) {
        throw Failure.badInput(
            "%s %d%s is above the cluster's maximum of %d%s; ask for less, or raise %s"
                .formatted(option, asked, unit, most, unit, configured.get(type).maximumKey()));
      }
    }

    private void requireAtMost(String name, long asked) {
      long most =
          rules.stream().filter(rule -> rule.name.equals(name)).mapToLong(Rule::maximum).sum();
      if (asked > most) {
        throw Failure.badInput(
            most == 0
                ? "the cluster has no resource named %s; %s lists those that it has"
                    .formatted(name, SchedulerSettings.RESOURCE_TYPES)
                : "--resource %s=%d is above the cluster's maximum of %d"
                    .formatted(name, asked, most));
      }
    }
  }

  /** Throws unless the task is within the maximum and fits some node. With none, it may wait. */
  RoomCheck(Survey cluster, Resource asked, String memoryOption, String vcoresOption) {
    nodes = cluster.nodes;
    rules = cluster.rules;
    remedy =
        "lower "
            + memoryOption
            + (asked.extras().isEmpty()
                ? " or " + vcoresOption
                : ", " + vcoresOption + " or --resource");
    cluster.requireAtMost(0, memoryOption, asked.memoryMb(), " MB");
    cluster.requireAtMost(1, vcoresOption, asked.vcores(), "");
    asked.extras().forEach(cluster::requireAtMost);
    task = rounded(asked);
    if (!nodes.isEmpty() && nodes.stream().noneMatch(node -> holds(node, task, Resource.NONE))) {
      Resource largest =
          nodes.stream()
              .map(NodeReport::capacity)
              .max(Comparator.comparingLong(Resource::memoryMb).thenComparingLong(Resource::vcores))
              .orElseThrow();
      throw Failure.badInput(
          "no node can hold a task of %s; the largest has %s; %s"
              .formatted(describe(task), describe(largest), remedy));
    }
  }

  /** Goes by memory alone, which always counts. */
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

  private boolean holds(NodeReport node, Resource one, Resource other) {
    for (Rule rule : rules) {
      if (rule.counts
          && one.get(rule.name) + other.get(rule.name) > node.capacity().get(rule.name)) {
        return false;
      }
    }
    return true;
  }

  private Resource rounded(Resource asked) {
    Resource size = Resource.NONE;
    for (Rule rule : rules) {
      size = size.with(rule.name, rule.round(asked.get(rule.name)));
    }
    return size;
  }

  private static String describe(Resource size) {
    StringBuilder text = new StringBuilder(size.memoryMb() + " MB and " + size.vcores());
    text.append(size.vcores() == 1 ? " vcore" : " vcores");
    size.extras().forEach((name, amount) -> text.append(" and " + amount + " " + name));
    return text.toString();
  }
}
