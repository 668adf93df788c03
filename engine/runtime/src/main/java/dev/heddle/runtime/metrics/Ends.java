package dev.heddle.runtime.metrics;

import dev.heddle.protocol.ExitStatus;
import java.util.LinkedHashMap;
import java.util.Map;

/** Counts containers' ends by their kind. One thread writes, and any thread reads. */
public final class Ends {
  private final Map<String, Counter> byName = new LinkedHashMap<>();
  private final Counter succeeded = named("succeeded");
  private final Counter failed = named("failed");
  private final Counter notLaunched = named("not_launched");
  private final Counter overMemory = named("over_memory");
  private final Counter preempted = named("preempted");
  private final Counter aborted = named("aborted");
  private final Counter stopped = named("stopped");

  public void count(int exitStatus) {
    Counter kind =
        switch (exitStatus) {
          case ExitStatus.SUCCESS -> succeeded;
          case ExitStatus.INVALID -> notLaunched;
          case ExitStatus.KILLED_EXCEEDED_PMEM, ExitStatus.KILLED_EXCEEDED_VMEM -> overMemory;
          case ExitStatus.PREEMPTED -> preempted;
          case ExitStatus.ABORTED, ExitStatus.DISKS_FAILED -> aborted;
          case ExitStatus.KILLED_BY_APPMASTER,
              ExitStatus.KILLED_BY_RESOURCEMANAGER,
              ExitStatus.KILLED_AFTER_APP_COMPLETION ->
              stopped;
          default -> failed;
        };
    kind.increment();
  }

  /** Every kind, with its count. */
  public Map<String, Long> counts() {
    Map<String, Long> counts = new LinkedHashMap<>();
    byName.forEach((name, counter) -> counts.put(name, counter.get()));
    return counts;
  }

  private Counter named(String name) {
    return byName.computeIfAbsent(name, unused -> new Counter());
  }
}
