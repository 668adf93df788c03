package dev.heddle.nodemanager;

import dev.heddle.config.Config;
import dev.heddle.config.ContainerSettings;
import dev.heddle.protocol.ContainerId;
import dev.heddle.runtime.Halt;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks at every running container at intervals, on one thread. One scan serves them all. */
final class Monitor implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Monitor.class);
  private static final long EXIT_POLL_MILLIS = 250;

  /** What all containers really use. */
  record Use(long memoryMb, int millicores) {}

  private final MemoryRule rule;
  private final @Nullable DoubleSupplier processorsPerVcore;
  private final Map<ContainerId, Execution> executions = new ConcurrentHashMap<>();
  private final ProcessTable table = new ProcessTable();
  private final ScheduledThreadPoolExecutor thread =
      new ScheduledThreadPoolExecutor(1, Halt.threads("nm-monitor"));
  private volatile Use use = new Use(0, 0);
  private long measuredAt = System.nanoTime();
  private boolean blind;

  Monitor(Config config, MemoryRule rule, DoubleSupplier processorsPerVcore) {
    this.rule = rule;
    this.processorsPerVcore = config.get(ContainerSettings.STRICT_CPU) ? processorsPerVcore : null;
    thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    every(config.get(ContainerSettings.MONITOR_INTERVAL).toMillis(), this::measure);
    every(EXIT_POLL_MILLIS, () -> executions.values().forEach(each -> each.noticeExit(false)));
  }

  Use use() {
    return use;
  }

  Guard guard(Launch launch, @Nullable Cgroup cgroup) {
    return new Guard(rule, processorsPerVcore, launch, cgroup);
  }

  void add(Execution execution) {
    executions.put(execution.launch().id(), execution);
  }

  /** Null unless the container's command is running. */
  @Nullable ProcessTree tree(ContainerId id) {
    Execution execution = executions.get(id);
    return execution == null ? null : execution.tree();
  }

  void remove(Execution execution) {
    executions.remove(execution.launch().id());
  }

  /** Applies a container's new size, which may take the kernel a while, and then runs a task. */
  void applySize(ContainerId id, Runnable then) {
    after(
        Duration.ZERO,
        () -> {
          Execution execution = executions.get(id);
          if (execution != null) {
            execution.resize();
          }
          then.run();
        });
  }

  void after(Duration delay, Runnable task) {
    var unused = thread.schedule(Halt.guarded(task), delay.toMillis(), TimeUnit.MILLISECONDS);
  }

  private void every(long millis, Runnable task) {
    var unused =
        thread.scheduleWithFixedDelay(Halt.guarded(task), millis, millis, TimeUnit.MILLISECONDS);
  }

  private void measure() {
    Map<Execution, ProcessTree> trees = new HashMap<>();
    for (Execution execution : executions.values()) {
      execution.noticeExit(true);
      ProcessTree tree = execution.tree();
      if (tree != null) {
        trees.put(execution, tree);
      }
    }
    long bytes = 0;
    long ticks = 0;
    try {
      ProcessIndex scan = table.scanFor(trees.values());
      long now = ProcessTable.ticksNow();
      for (Map.Entry<Execution, ProcessTree> entry : trees.entrySet()) {
        ProcessTree tree = entry.getValue();
        Usage usage =
            entry.getKey().guard().police(tree.supervisorPid(), tree.members(table, scan), now);
        bytes += usage.physical();
        ticks += usage.cpuTicks();
      }
      blind = false;
    } catch (IOException e) {
      if (!blind) {
        log.warn("Cannot measure the containers, and will keep trying: {}", e.getMessage());
      }
      blind = true;
      return;
    }
    long before = measuredAt;
    measuredAt = System.nanoTime();
    double seconds = (measuredAt - before) / 1e9;
    use = new Use(bytes >> 20, (int) (1000 * ticks / (ProcessTable.TICKS_PER_SECOND * seconds)));
  }

  @Override
  public void close() {
    thread.shutdown();
    try {
      thread.awaitTermination(1, TimeUnit.MINUTES);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
