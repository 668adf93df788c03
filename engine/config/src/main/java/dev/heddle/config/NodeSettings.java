package dev.heddle.config;

import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a NodeManager offers, and where it keeps things. */
public final class NodeSettings {
  static final SettingGroup GROUP = new SettingGroup("NodeManager");

  public static final Setting<String> HOSTNAME =
      GROUP.declare(
          "yarn.nodemanager.hostname",
          ValueType.host(),
          "127.0.0.1",
          "The name by which the cluster knows this node.");

  public static final Setting<Address> HTTP_ADDRESS =
      GROUP.declare(
          "yarn.nodemanager.webapp.address",
          ValueType.address(8042),
          "${yarn.nodemanager.hostname}:8042",
          "Where the node serves HTTP, to start and stop containers and to show their logs.");

  public static final Setting<Address> RELAY_ADDRESS =
      GROUP.declare(
          "heddle.nodemanager.relay.address",
          ValueType.address(0),
          "127.0.0.1:0",
          "Where this node's ApplicationMasters reach it, and through it the ResourceManager (TCP).");

  public static final Setting<List<Path>> LOCAL_DIRS =
      GROUP.declare(
          "yarn.nodemanager.local-dirs",
          ValueType.path().nonEmptyList(),
          "${hadoop.tmp.dir}/nm-local-dir",
          "The folders that hold containers' files. The first also holds the node's own state.");

  public static final Setting<List<Path>> LOG_DIRS =
      GROUP.declare(
          "yarn.nodemanager.log-dirs",
          ValueType.path().nonEmptyList(),
          "${hadoop.tmp.dir}/userlogs",
          "The folders that hold containers' output.");

  public static final Setting<Long> LOG_RETAIN_SECONDS =
      GROUP.declare(
          "yarn.nodemanager.log.retain-seconds",
          ValueType.longInteger(0),
          "10800",
          "How long containers' output is kept after their application has ended.");

  public static final Setting<List<String>> ENV_WHITELIST =
      GROUP.declare(
          "yarn.nodemanager.env-whitelist",
          ValueType.text().list(),
          "PATH,HOME,LANG,LC_ALL,TZ,JAVA_HOME",
          "The NodeManager's variables that containers inherit; never those that start with `HEDDLE_`.");

  public static final Setting<List<String>> ADMIN_ENV =
      GROUP.declare(
          "yarn.nodemanager.admin-env",
          new ValueType<>("NAME=value", NodeSettings::assignment).list(),
          "",
          "Variables that are set last in Hadoop's containers. A value may refer to others, as in `PATH=$PATH:/opt/bin`.");

  public static final Setting<Duration> KILL_DELAY =
      GROUP.declare(
          "yarn.nodemanager.sleep-delay-before-sigkill.ms",
          ValueType.millis(0),
          "250",
          "How long a container's processes have between SIGTERM and SIGKILL.");

  public static final Setting<Optional<Integer>> MEMORY_MB =
      GROUP.declare(
          "yarn.nodemanager.resource.memory-mb",
          ValueType.detectable(),
          "-1",
          "The memory that the node offers to containers; -1 for 80% of the machine's, or of its cgroup's limit.");

  public static final Setting<Optional<Integer>> VCORES =
      GROUP.declare(
          "yarn.nodemanager.resource.cpu-vcores",
          ValueType.detectable(),
          "-1",
          "The vcores that the node offers to containers; -1 detects them.");

  static final Setting<Quantity> RESOURCE =
      GROUP.declare(
          "yarn.nodemanager.resource-type.<name>",
          ValueType.quantity(),
          "0",
          "How much the node offers of a resource listed in `yarn.resource-types`.");

  private NodeSettings() {}

  private static String assignment(String text) {
    if (!text.matches("(?s)[A-Za-z_][A-Za-z0-9_]*=.*")) {
      throw new IllegalArgumentException("must be assignments, such as MALLOC_ARENA_MAX=4");
    }
    return text;
  }

  /** What this node offers of each resource in {@code yarn.resource-types}, in that order. */
  public static Map<String, Long> otherResources(Config config) {
    Map<String, Long> offered = new LinkedHashMap<>();
    for (String name : ResourceType.otherNames(config)) {
      String units = config.get(SchedulerSettings.TYPE_UNITS.of(name));
      offered.put(name, config.get(RESOURCE.of(name)).in(units));
    }
    return offered;
  }
}
