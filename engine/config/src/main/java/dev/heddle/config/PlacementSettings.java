package dev.heddle.config;

import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the ResourceManager tells its scheduler of users and nodes, and how it guards it. */
public final class PlacementSettings {
  static final SettingGroup GROUP = new SettingGroup("Labels, racks, groups and held room");

  public static final Setting<Optional<String>> NODE_LABEL =
      GROUP.declare(
          "yarn.nodemanager.node-labels.provider.configured-node-partition",
          new ValueType<>("label", NodeLabel::parseName).optional(),
          "",
          "This node's label.");

  public static final Setting<List<NodeLabel>> CLUSTER_LABELS =
      GROUP.declare(
          "heddle.resourcemanager.node-labels",
          new ValueType<>("label", NodeLabel::parse).list(),
          "",
          "The cluster's labels, as in `gpu, ssd(exclusive=false)`; the second kind lends its idle nodes to unlabelled asks, and a label that is not listed does not.");

  public static final Setting<Optional<Path>> TOPOLOGY_SCRIPT =
      GROUP.declare(
          "net.topology.script.file.name",
          ValueType.path().optional(),
          "",
          "A program that is given nodes' IP addresses, and prints the rack of each.");

  public static final Setting<Integer> TOPOLOGY_SCRIPT_ARGUMENTS =
      GROUP.declare(
          "net.topology.script.number.args",
          ValueType.integer(1),
          "100",
          "The most addresses that one run of that program is given.");

  public static final Setting<Optional<Path>> TOPOLOGY_TABLE =
      GROUP.declare(
          "net.topology.table.file.name",
          ValueType.path().optional(),
          "",
          "A file with a host or an address, and its rack, on each line.");

  public static final Setting<String> TOPOLOGY_MAPPING =
      GROUP.declare(
          "net.topology.node.switch.mapping.impl",
          ValueType.text(),
          "",
          "If both are set, Hadoop's `TableMapping` chooses the table over the program; no other class is loaded.");

  public static final Setting<Map<String, List<String>>> STATIC_GROUPS =
      GROUP.declare(
          "hadoop.user.group.static.mapping.overrides",
          new ValueType<>("user=group,...;...", PlacementSettings::parseGroups),
          "dr.who=;",
          "Users whose groups are these, the primary one first, whatever the operating system says.");

  public static final Setting<Integer> GROUPS_CACHE_SECONDS =
      GROUP.declare(
          "hadoop.security.groups.cache.secs",
          ValueType.integer(0),
          "300",
          "For how many seconds a user's groups are remembered.");

  public static final Setting<Duration> LOOKUP_TIMEOUT =
      GROUP.declare(
          "heddle.resourcemanager.lookup-timeout-ms",
          ValueType.millis(1),
          "10000",
          "How long finding a node's rack, or a user's groups, may take.");

  public static final Setting<Integer> RESERVED_PERCENT =
      GROUP.declare(
          "heddle.scheduler.reserved-nodes-percent",
          new ValueType<>("number", PlacementSettings::parsePercent),
          "5",
          "The share of a label's nodes that may be held back for large asks: at least one node, unless this is 0.");

  public static final Setting<Duration> GANG_HOLD =
      GROUP.declare(
          "heddle.scheduler.gang-hold-ms",
          ValueType.millis(1),
          "1800000",
          "How long one gang may gather room before it gives the others a turn.");

  public static final Setting<Duration> POLICY_TIMEOUT =
      GROUP.declare(
          "heddle.scheduler.policy-timeout-ms",
          ValueType.millis(100),
          "30000",
          "How long a policy may keep the scheduler waiting before the ResourceManager names it and exits.");

  private PlacementSettings() {}

  private static int parsePercent(String text) {
    int percent = ValueType.integer(0).parser().apply(text);
    if (percent > 100) {
      throw new IllegalArgumentException("must be at most 100");
    }
    return percent;
  }

  private static Map<String, List<String>> parseGroups(String text) {
    Map<String, List<String>> groups = new HashMap<>();
    for (String entry : text.split(";", -1)) {
      String[] sides = entry.split("=", -1);
      if (entry.isBlank()) {
        continue;
      }
      if (sides.length > 2 || sides[0].isBlank()) {
        throw new IllegalArgumentException("must look like ada=staff,ops;bob=staff");
      }
      groups.put(
          sides[0].strip(),
          ValueType.text().list().parser().apply(sides.length == 2 ? sides[1] : ""));
    }
    return Map.copyOf(groups);
  }
}
