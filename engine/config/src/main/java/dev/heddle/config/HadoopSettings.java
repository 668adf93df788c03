package dev.heddle.config;

import java.nio.file.Path;
import java.util.Optional;

/** The gateway that serves Hadoop's own clients. The rest count only while it is switched on. */
public final class HadoopSettings {
  static final SettingGroup GROUP = new SettingGroup("Hadoop's clients");

  public static final Setting<Boolean> ENABLED =
      GROUP.declare(
          "heddle.hadoop.simple-auth.enabled",
          ValueType.flag(),
          "false",
          "Whether to serve [Hadoop's own clients](migrating.md), believing whatever user name they give. The other settings here count only then.");

  public static final Setting<Address> CLIENT_ADDRESS =
      GROUP.declare(
          "yarn.resourcemanager.address",
          ValueType.address(8032),
          "${yarn.resourcemanager.hostname}:8032",
          "Where Hadoop's clients submit and query applications.");

  public static final Setting<Address> SCHEDULER_ADDRESS =
      GROUP.declare(
          "yarn.resourcemanager.scheduler.address",
          ValueType.address(8030),
          "${yarn.resourcemanager.hostname}:8030",
          "Where Hadoop's ApplicationMasters ask for containers.");

  public static final Setting<Address> ADMIN_ADDRESS =
      GROUP.declare(
          "yarn.resourcemanager.admin.address",
          ValueType.address(8033),
          "${yarn.resourcemanager.hostname}:8033",
          "Where `yarn rmadmin` reaches the ResourceManager.");

  public static final Setting<Optional<Path>> INCLUDED_HOSTS =
      GROUP.declare(
          "yarn.resourcemanager.nodes.include-path",
          ValueType.path().optional(),
          "",
          "A file of the only hosts that get containers, read at start and by `yarn rmadmin -refreshNodes`.");

  public static final Setting<Optional<Path>> EXCLUDED_HOSTS =
      GROUP.declare(
          "yarn.resourcemanager.nodes.exclude-path",
          ValueType.path().optional(),
          "",
          "A file of hosts that get no containers, read likewise.");

  public static final Setting<Integer> DECOMMISSION_SECONDS =
      GROUP.declare(
          "yarn.resourcemanager.nodemanager-graceful-decommission-timeout-secs",
          ValueType.integer(-1),
          "3600",
          "How long containers may run on after `-refreshNodes -g` has excluded their host; -1 for no limit.");

  public static final Setting<String> REMOTE_LOG_DIR =
      GROUP.declare(
          "yarn.nodemanager.remote-app-log-dir",
          ValueType.text(),
          "/tmp/logs",
          "Where in Hadoop's file system the gateway puts logs for `yarn logs`, if this or `yarn.log-aggregation-enable` is set.");

  public static final Setting<String> REMOTE_LOG_SUFFIX =
      GROUP.declare(
          "yarn.nodemanager.remote-app-log-dir-suffix",
          ValueType.text(),
          "logs",
          "Part of the name of each user's folder there.");

  private HadoopSettings() {}

  static boolean takesEffect(Setting<?> setting, Config config) {
    try {
      return !GROUP.settings.contains(setting) || config.get(ENABLED);
    } catch (ConfigException e) {
      // Whoever needs the switch reports this.
      return true;
    }
  }
}
