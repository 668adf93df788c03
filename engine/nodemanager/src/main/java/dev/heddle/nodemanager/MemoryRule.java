package dev.heddle.nodemanager;

import dev.heddle.config.Config;
import dev.heddle.config.ContainerSettings;
import dev.heddle.protocol.ExitStatus;
import java.util.Locale;

/**
 * Which limits on memory apply, and the words for a container that passes one.
 *
 * @param byKernel whether a cgroup, if there is one, enforces the physical limit
 */
record MemoryRule(boolean physical, boolean byKernel, boolean virtual, double ratio) {
  private static final String UNITS = "KMGTPE";

  /** What a suggested value leaves to spare, over the use seen. */
  private static final double MARGIN = 1.1;

  static MemoryRule of(Config config) {
    boolean physical = config.get(ContainerSettings.PMEM_CHECK);
    return new MemoryRule(
        physical,
        physical && config.get(ContainerSettings.KERNEL_MEMORY_LIMIT),
        config.get(ContainerSettings.VMEM_CHECK).orElse(config.isSet(ContainerSettings.VMEM_RATIO)),
        config.get(ContainerSettings.VMEM_RATIO));
  }

  String describe(boolean cgroupCanLimit) {
    String how = byKernel && cgroupCanLimit ? "limited by the kernel" : "limited by polling /proc";
    return "physical memory is "
        + (physical ? how : "not limited")
        + (virtual ? "; virtual memory is limited by polling /proc" : "");
  }

  long virtualLimit(long limit) {
    return (long) (limit * ratio);
  }

  void killForVirtual(Launch launch, int pid, Usage use) {
    double enough = Math.ceil(10 * MARGIN * use.virtual() / launch.size().bytes()) / 10;
    launch.stop(
        ExitStatus.KILLED_EXCEEDED_VMEM,
        verdict("virtual", launch, pid, use)
            + String.format(
                Locale.ROOT,
                "To allow this much, set %s to %.1f, or %s to false, on the nodes.",
                ContainerSettings.VMEM_RATIO.key(),
                enough,
                ContainerSettings.VMEM_CHECK.key()));
  }

  void killForPhysical(Launch launch, int pid, Usage use) {
    long enough = (long) Math.ceil(MARGIN * use.physical() / (1 << 20));
    launch.stop(
        ExitStatus.KILLED_EXCEEDED_PMEM,
        verdict("physical", launch, pid, use)
            + "To allow this much, ask for "
            + request(launch, enough));
  }

  /** The kernel stops a container at its limit, so how much it wanted is unknown. */
  String killedByKernel(Launch launch, int pid, Usage lastSeen) {
    long limit = launch.size().bytes();
    Usage use = new Usage(limit, Math.max(limit, lastSeen.virtual()), 0);
    return verdict("physical", launch, pid, use)
        + "The kernel stopped it at its limit; try "
        + request(launch, 2 * launch.size().memoryMb());
  }

  /** As Hadoop writes sizes: one decimal, unless the size is a whole number of its unit. */
  static String size(long bytes) {
    if (bytes < 1024) {
      return bytes + "B";
    }
    int power = (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes)) / 10;
    long unit = 1L << (10 * power);
    if (bytes % unit == 0) {
      return bytes / unit + " " + UNITS.charAt(power - 1) + "B";
    }
    String number = String.format(Locale.ROOT, "%.1f", (double) bytes / unit);
    return number.startsWith("1024")
        ? "1.0 " + UNITS.charAt(power) + "B"
        : number + " " + UNITS.charAt(power - 1) + "B";
  }

  private String verdict(String kind, Launch launch, int pid, Usage use) {
    long limit = launch.size().bytes();
    return String.format(
        Locale.ROOT,
        "Container[pid=%d,containerID=%s] is running beyond %s memory limits. Current usage: %s of"
            + " %s physical memory used; %s of %s virtual memory used. Killing container.\n",
        pid,
        launch.id(),
        kind,
        size(use.physical()),
        size(limit),
        size(use.virtual()),
        size(virtualLimit(limit)));
  }

  private static String request(Launch launch, long megabytes) {
    return megabytes
        + (launch.token().master()
            ? " MB for the ApplicationMaster (yarn.app.mapreduce.am.resource.mb in MapReduce)."
            : " MB: --memory "
                + megabytes
                + "m for heddle run, mapreduce.map.memory.mb or mapreduce.reduce.memory.mb in"
                + " MapReduce.");
  }
}
