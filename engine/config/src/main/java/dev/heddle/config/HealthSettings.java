package dev.heddle.config;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** When a NodeManager takes itself out of service. */
public final class HealthSettings {
  static final SettingGroup GROUP = new SettingGroup("Node health");

  public static final Setting<Boolean> DISK_CHECK =
      GROUP.declare(
          "yarn.nodemanager.disk-health-checker.enable",
          ValueType.flag(),
          "true",
          "Whether the local and log folders are checked, and those that fail left unused.");

  public static final Setting<Duration> DISK_INTERVAL =
      GROUP.declare(
          "yarn.nodemanager.disk-health-checker.interval-ms",
          ValueType.millis(10),
          "2000",
          "How often they are checked.");

  public static final Setting<Duration> DISK_TIMEOUT =
      GROUP.declare(
          "heddle.nodemanager.disk-health-checker.timeout-ms",
          ValueType.millis(1),
          "60000",
          "How long a folder's check may take before its disk counts as hung, and the node as unhealthy.");

  public static final Setting<Double> DISK_MAX_PERCENT =
      GROUP.declare(
          "yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage",
          ValueType.decimal(0, 100),
          "90",
          "A folder fails when its disk is fuller than this.");

  public static final Setting<Optional<Double>> DISK_RETURN_PERCENT =
      GROUP.declare(
          "yarn.nodemanager.disk-health-checker.disk-utilization-watermark-low-per-disk-percentage",
          ValueType.decimal(0, 100).optional(),
          "",
          "A folder that was too full is used again at this level; if unset or higher, the one above.");

  public static final Setting<Long> DISK_MIN_FREE_MB =
      GROUP.declare(
          "yarn.nodemanager.disk-health-checker.min-free-space-per-disk-mb",
          ValueType.longInteger(0),
          "0",
          "A folder fails when its disk has less room than this.");

  public static final Setting<Double> MIN_HEALTHY_DISKS =
      GROUP.declare(
          "yarn.nodemanager.disk-health-checker.min-healthy-disks",
          ValueType.decimal(0, 1),
          "0.25",
          "The fraction of the local folders, and of the log folders, that a healthy node needs; always at least one.");

  public static final Setting<Optional<Path>> SCRIPT =
      GROUP.declare(
          "yarn.nodemanager.health-checker.script.path",
          ValueType.path().optional(),
          "",
          "A program that makes the node unhealthy by printing a line that starts with `ERROR`.");

  public static final Setting<List<String>> SCRIPT_ARGUMENTS =
      GROUP.declare(
          "yarn.nodemanager.health-checker.script.opts",
          ValueType.words(),
          "",
          "Its arguments, separated by commas.");

  public static final Setting<Duration> SCRIPT_INTERVAL =
      GROUP.declare(
          "yarn.nodemanager.health-checker.interval-ms",
          ValueType.millis(10),
          "600000",
          "The pause between its runs.");

  public static final Setting<Duration> SCRIPT_TIMEOUT =
      GROUP.declare(
          "yarn.nodemanager.health-checker.timeout-ms",
          ValueType.millis(1),
          "1200000",
          "How long it may run before it is killed, and the node is unhealthy.");

  private HealthSettings() {}
}
