package dev.heddle.nodemanager;

import dev.heddle.protocol.ExitStatus;
import java.io.IOException;
import java.util.List;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds one container to its size: through its cgroup as far as that goes, and by measuring. */
final class Guard {
  private static final Logger log = LoggerFactory.getLogger(Guard.class);

  private final MemoryRule rule;
  private final @Nullable DoubleSupplier processorsPerVcore;
  private final Launch launch;
  private final @Nullable Cgroup cgroup;
  private Launch.@Nullable Size applied;
  private boolean kernelLimits;
  private boolean retired;
  private Usage last = Usage.NONE;

  /**
   * @param processorsPerVcore null unless a container may not use idle processors
   */
  Guard(
      MemoryRule rule,
      @Nullable DoubleSupplier processorsPerVcore,
      Launch launch,
      @Nullable Cgroup cgroup) {
    this.rule = rule;
    this.processorsPerVcore = processorsPerVcore;
    this.launch = launch;
    this.cgroup = cgroup;
  }

  /** Readies the cgroup for a run. */
  synchronized void prepare() throws IOException {
    if (cgroup != null) {
      cgroup.create();
      applySize();
    }
  }

  /** Brings the cgroup up to date. While the kernel refuses a limit, measuring enforces it. */
  synchronized void applySize() {
    Launch.Size size = launch.size();
    if (cgroup == null || retired || size.equals(applied) || !cgroup.exists()) {
      return;
    }
    long vcores = Math.max(1, size.vcores());
    try {
      cgroup.weighCpu(vcores);
      if (processorsPerVcore != null) {
        cgroup.capCpu(vcores * processorsPerVcore.getAsDouble());
      }
    } catch (IOException e) {
      log.warn("Cannot limit the CPU of {}: {}", launch.id(), Diagnostics.describe(e));
    }
    kernelLimits = false;
    try {
      if (rule.byKernel() && cgroup.controlsMemory()) {
        cgroup.limitMemory(size.bytes());
        kernelLimits = true;
      }
      applied = size;
    } catch (IOException e) {
      log.warn("Cannot limit the memory of {}: {}", launch.id(), Diagnostics.describe(e));
    }
  }

  /** The cgroup is about to go. */
  synchronized void retire() {
    retired = true;
  }

  /** The diagnostics, if the kernel has killed one of its processes for the limit. */
  synchronized @Nullable String killedByKernel(int pid) {
    return cgroup != null && rule.byKernel() && cgroup.wasOutOfMemory(launch.size().bytes())
        ? rule.killedByKernel(launch, pid, last)
        : null;
  }

  /**
   * Measures the container, and stops it if it is past a limit.
   *
   * @return its use, with the processor time since the last call
   */
  Usage police(int pid, List<ProcessTable.Entry> members, long now) {
    applySize();
    long limit = launch.size().bytes();
    Usage use = Usage.of(members, now, process -> process.usage().physical());
    boolean polled;
    long spent;
    synchronized (this) {
      polled = rule.physical() && !kernelLimits;
      spent = last.equals(Usage.NONE) && launch.isAdopted() ? 0 : use.cpuTicks() - last.cpuTicks();
      last = use;
    }
    // Pages that processes share count once. That is dear to find out, so it is asked last.
    if (polled && use.physical() > limit && members.size() > 1) {
      use = Usage.of(members, now, ProcessTable::proportionalBytes);
    }
    String outOfMemory = killedByKernel(pid);
    if (outOfMemory != null) {
      launch.stop(ExitStatus.KILLED_EXCEEDED_PMEM, outOfMemory);
    } else if (rule.virtual() && use.virtual() > rule.virtualLimit(limit)) {
      rule.killForVirtual(launch, pid, use);
    } else if (polled && use.physical() > limit) {
      rule.killForPhysical(launch, pid, use);
    }
    return new Usage(use.physical(), use.virtual(), Math.max(0, spent));
  }
}
