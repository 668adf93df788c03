package dev.heddle.config;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/** Where the ResourceManager is, and how it treats applications. */
public final class ClusterSettings {
  static final SettingGroup GROUP = new SettingGroup("Cluster and ResourceManager");

  public static final Setting<String> RM_HOSTNAME =
      GROUP.declare(
          "yarn.resourcemanager.hostname",
          ValueType.host(),
          "127.0.0.1",
          "The host in each of the ResourceManager's addresses, unless that address is set.");

  public static final Setting<Address> RM_HTTP_ADDRESS =
      GROUP.declare(
          "yarn.resourcemanager.webapp.address",
          ValueType.address(8088),
          "${yarn.resourcemanager.hostname}:8088",
          "Where the ResourceManager serves HTTP, for commands and clients.");

  public static final Setting<Address> RM_AERON_ADDRESS =
      GROUP.declare(
          "yarn.resourcemanager.resource-tracker.address",
          ValueType.address(8031),
          "${yarn.resourcemanager.hostname}:8031",
          "Where NodeManagers reach the ResourceManager, over Aeron (UDP).");

  public static final Setting<Address> RM_RELAY_ADDRESS =
      GROUP.declare(
          "heddle.resourcemanager.relay.address",
          ValueType.address(8034),
          "${yarn.resourcemanager.hostname}:8034",
          "Where unmanaged ApplicationMasters, and nodes that get no Aeron session, reach the ResourceManager (TCP).");

  public static final Setting<Optional<Path>> SECRET_FILE =
      GROUP.declare(
          "heddle.cluster.secret-file",
          ValueType.path().optional(),
          "",
          "The file with the cluster's secret, without which daemons listen only on loopback.");

  public static final Setting<Integer> AM_MAX_ATTEMPTS =
      GROUP.declare(
          "yarn.resourcemanager.am.max-attempts",
          ValueType.integer(1),
          "2",
          "How many times an application's ApplicationMaster may be tried.");

  public static final Setting<Optional<Integer>> AM_GLOBAL_MAX_ATTEMPTS =
      GROUP.declare(
          "yarn.resourcemanager.am.global.max-attempts",
          ValueType.integer(1).optional(),
          "",
          "The most attempts that a submission may ask for; if unset, the value of the key above.");

  public static final Setting<Duration> AM_SUSPECT_NODE_TIMEOUT =
      GROUP.declare(
          "heddle.resourcemanager.am.suspect-node-timeout-ms",
          ValueType.millis(1),
          "120000",
          "How long an ApplicationMaster may stay silent on a node that has missed two reports, before a new attempt that does not count replaces it. Allow for a NodeManager's restart.");

  public static final Setting<Duration> AM_FINISH_GRACE =
      GROUP.declare(
          "heddle.resourcemanager.am.finish-grace-ms",
          ValueType.millis(0),
          "10000",
          "How long an ApplicationMaster may run on after it has unregistered.");

  public static final Setting<Duration> RECOVERY_WAIT =
      GROUP.declare(
          "yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms",
          ValueType.millis(0),
          "10000",
          "The longest that a restarted ResourceManager waits for 95% of its nodes before it grants again.");

  public static final Setting<Integer> MAX_COMPLETED_APPLICATIONS =
      GROUP.declare(
          "yarn.resourcemanager.max-completed-applications",
          ValueType.integer(0),
          "1000",
          "How many finished applications the ResourceManager remembers.");

  public static final Setting<Integer> MAX_COMPLETED_CONTAINERS =
      GROUP.declare(
          "heddle.resourcemanager.max-completed-containers-per-application",
          ValueType.integer(0),
          "200000",
          "How many of an application's finished containers the ResourceManager remembers, besides its ApplicationMasters'.");

  public static final Setting<Duration> NM_HEARTBEAT_INTERVAL =
      GROUP.declare(
          "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms",
          ValueType.millis(1),
          "1000",
          "How often a node reports; one that misses two reports gets no new containers.");

  public static final Setting<Duration> NM_EXPIRY =
      GROUP.declare(
          "yarn.nm.liveness-monitor.expiry-interval-ms",
          ValueType.millis(1),
          "600000",
          "How long a node may be silent before it is lost, with its containers.");

  public static final Setting<Duration> AM_EXPIRY =
      GROUP.declare(
          "yarn.am.liveness-monitor.expiry-interval-ms",
          ValueType.millis(1),
          "600000",
          "How long an ApplicationMaster may be silent before its attempt fails.");

  public static final Setting<Duration> CONTAINER_ALLOCATION_EXPIRY =
      GROUP.declare(
          "yarn.resourcemanager.rm.container-allocation.expiry-interval-ms",
          ValueType.millis(1),
          "600000",
          "How long a granted container may stay unstarted before it is taken back.");

  public static final Setting<Path> TMP_DIR =
      GROUP.declare(
          "hadoop.tmp.dir",
          ValueType.path(),
          "${java.io.tmpdir}/heddle-${user.name}",
          "The folder under which the other folders lie, unless they are set.");

  public static final Setting<Optional<Path>> PLUGINS_DIR =
      GROUP.declare(
          "heddle.plugins.dir",
          ValueType.path().optional(),
          "",
          "The folder that has a folder of jars for each plugin; if unset, the installation's `plugins`.");

  public static final Setting<Duration> STUCK_AFTER =
      GROUP.declare(
          "heddle.health.stuck-after-ms",
          ValueType.millis(100),
          "10000",
          "How long a daemon's main thread may be held up before `/health` fails.");

  public static final Setting<Integer> METRICS_QUEUES =
      GROUP.declare(
          "heddle.metrics.max-queues",
          ValueType.integer(0),
          "500",
          "How many queues have metrics of their own, from the root down. Each counts once for each node label.");

  private ClusterSettings() {}

  /** Throws unless a node that reports on time stays in the cluster. */
  public static void checkNodeExpiry(Config config) {
    long heartbeat = config.get(NM_HEARTBEAT_INTERVAL).toMillis();
    if (config.get(NM_EXPIRY).toMillis() <= heartbeat) {
      throw config.invalid(
          NM_EXPIRY.key(),
          "must be above the %d ms of %s, or every node is lost between two heartbeats"
              .formatted(heartbeat, NM_HEARTBEAT_INTERVAL));
    }
  }
}
