package dev.heddle.config;

import java.util.List;
import java.util.Optional;

/** The policy, and the sizes of containers. Read the sizes through {@link ResourceType}. */
public final class SchedulerSettings {
  static final SettingGroup GROUP = new SettingGroup("Scheduler");

  public static final Setting<String> POLICY =
      GROUP.declare(
          "yarn.resourcemanager.scheduler.class",
          ValueType.text(),
          "capacity",
          "The scheduling policy: its name, or the Hadoop class that it stands in for.");

  public static final Setting<Integer> MINIMUM_MB =
      GROUP.declare(
          "yarn.scheduler.minimum-allocation-mb",
          ValueType.integer(0),
          "1024",
          "The least memory that a container gets; a smaller request is raised to it.");

  public static final Setting<Integer> MAXIMUM_MB =
      GROUP.declare(
          "yarn.scheduler.maximum-allocation-mb",
          ValueType.integer(1),
          "8192",
          "The most memory that a container may ask for.");

  public static final Setting<Optional<Integer>> INCREMENT_MB =
      GROUP.declare(
          "yarn.scheduler.increment-allocation-mb",
          ValueType.integer(1).optional(),
          "",
          "Memory is rounded up to a multiple of this; if unset, of the minimum, or of 1024 under the fair policy.");

  public static final Setting<Integer> MINIMUM_VCORES =
      GROUP.declare(
          "yarn.scheduler.minimum-allocation-vcores",
          ValueType.integer(0),
          "1",
          "The fewest vcores that a container gets; a smaller request is raised to it.");

  public static final Setting<Integer> MAXIMUM_VCORES =
      GROUP.declare(
          "yarn.scheduler.maximum-allocation-vcores",
          ValueType.integer(1),
          "4",
          "The most vcores that a container may ask for.");

  public static final Setting<Optional<Integer>> INCREMENT_VCORES =
      GROUP.declare(
          "yarn.scheduler.increment-allocation-vcores",
          ValueType.integer(1).optional(),
          "",
          "Vcores are rounded up to a multiple of this; if unset, of the minimum.");

  public static final Setting<List<String>> RESOURCE_TYPES =
      GROUP.declare(
          "yarn.resource-types",
          ValueType.text().list(),
          "",
          "The countable resources besides `memory-mb` and `vcores`, such as `yarn.io/gpu`.");

  static final Setting<String> TYPE_UNITS =
      GROUP.declare(
          "yarn.resource-types.<name>.units",
          ValueType.unit(),
          "",
          "The unit in which a listed resource is counted, such as `Mi` or `G`.");

  static final Setting<Optional<Quantity>> TYPE_MINIMUM =
      GROUP.declare(
          "yarn.resource-types.<name>.minimum-allocation",
          ValueType.quantity().optional(),
          "",
          "The least of a resource that a container gets; for `memory-mb` and `vcores` it beats the key above.");

  static final Setting<Optional<Quantity>> TYPE_MAXIMUM =
      GROUP.declare(
          "yarn.resource-types.<name>.maximum-allocation",
          ValueType.quantity().optional(),
          "",
          "The most of a resource that a container may ask for; for `memory-mb` and `vcores` it beats the key above.");

  static final Setting<Optional<Quantity>> TYPE_INCREMENT =
      GROUP.declare(
          "yarn.resource-types.<name>.increment-allocation",
          ValueType.quantity().optional(),
          "",
          "A resource is rounded up to a multiple of this; for `memory-mb` and `vcores` it beats the key above.");

  private SchedulerSettings() {}
}
