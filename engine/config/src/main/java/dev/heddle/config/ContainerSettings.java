package dev.heddle.config;

import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** How a NodeManager runs containers, and holds them to their size. */
public final class ContainerSettings {
  static final SettingGroup GROUP = new SettingGroup("Running containers");

  public static final Setting<Boolean> RUN_AS_SUBMITTER =
      GROUP.declare(
          "heddle.nodemanager.run-as-submitter",
          ValueType.flag(),
          "true",
          "Whether a root NodeManager, in a cluster with a secret, runs containers as the user who submitted them.");

  public static final Setting<Boolean> ALLOW_ROOT =
      GROUP.declare(
          "heddle.nodemanager.allow-root-containers",
          ValueType.flag(),
          "false",
          "Whether such a NodeManager runs the containers that root submits.");

  public static final Setting<Duration> LEAST_RETRY_INTERVAL =
      GROUP.declare(
          "yarn.nodemanager.container-retry-minimum-interval-ms",
          ValueType.millis(0),
          "1000",
          "The shortest pause before a container's retry policy runs its command again.");

  public static final Setting<Boolean> PMEM_CHECK =
      GROUP.declare(
          "yarn.nodemanager.pmem-check-enabled",
          ValueType.flag(),
          "true",
          "Whether a container is killed for using more physical memory than it was granted.");

  public static final Setting<Optional<Boolean>> VMEM_CHECK =
      GROUP.declare(
          "yarn.nodemanager.vmem-check-enabled",
          ValueType.flag().optional(),
          "",
          "Whether a container is killed for its virtual memory; if unset, whether the ratio below is set.");

  public static final Setting<Double> VMEM_RATIO =
      GROUP.declare(
          "yarn.nodemanager.vmem-pmem-ratio",
          ValueType.decimal(1, 1_000_000),
          "2.1",
          "A container's limit of virtual memory, as a multiple of its physical memory.");

  public static final Setting<Duration> MONITOR_INTERVAL =
      GROUP.declare(
          "yarn.nodemanager.container-monitor.interval-ms",
          ValueType.millis(10),
          "3000",
          "How often containers' use of memory and processors is measured.");

  public static final Setting<String> CGROUPS =
      GROUP.declare(
          "heddle.nodemanager.cgroups",
          ValueType.oneOf("auto", "v2", "v1", "off"),
          "auto",
          "Which cgroups hold containers; a node that cannot write the version named does not start.");

  public static final Setting<Boolean> KERNEL_MEMORY_LIMIT =
      GROUP.declare(
          "yarn.nodemanager.resource.memory.enforced",
          ValueType.flag(),
          "true",
          "Whether the kernel enforces physical memory where cgroups allow, in place of polling.");

  public static final Setting<Boolean> STRICT_CPU =
      GROUP.declare(
          "yarn.nodemanager.linux-container-executor.cgroups.strict-resource-usage",
          ValueType.flag(),
          "false",
          "Whether cgroups hold a container to its vcores' share of the processors even when the rest are idle.");

  public static final Setting<List<String>> GPU_DEVICES =
      GROUP.declare(
          "yarn.nodemanager.resource-plugins.gpu.allowed-gpu-devices",
          ValueType.gpuIndex().list(),
          "auto",
          "The indexes of the GPUs that containers get; `auto` counts from 0 to the number that the node offers.");

  private ContainerSettings() {}
}
