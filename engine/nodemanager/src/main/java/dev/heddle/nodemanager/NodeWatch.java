package dev.heddle.nodemanager;

import dev.heddle.config.Config;
import dev.heddle.config.ConfigException;
import dev.heddle.config.HealthSettings;
import dev.heddle.protocol.Resource;
import dev.heddle.runtime.Halt;
import dev.heddle.runtime.StartException;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps up to date what the node offers and whether it is healthy, on threads of its own. */
final class NodeWatch implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(NodeWatch.class);
  private static final Duration CAPACITY_INTERVAL = Duration.ofSeconds(2);

  /** Failing launches check the disks at once, but not each one of a burst. */
  private static final long RECHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /**
   * @param gpus their indexes
   * @param report what is wrong, if anything; a healthy node too may have a bad disk
   */
  record Status(Resource capacity, List<String> gpus, boolean healthy, String report) {}

  private final OwnCgroups cgroups;
  private final DiskChecker disks;
  private final ScheduledThreadPoolExecutor threads =
      new ScheduledThreadPoolExecutor(3, Halt.threads("nm-watch"));
  private volatile Config config;
  private volatile Status status;
  private volatile Resource hardware;
  private volatile Runnable onChange = () -> {};
  private volatile DiskChecker.Verdict diskVerdict;
  private volatile long disksCheckedAt = System.nanoTime() - RECHECK_NANOS;
  private String scriptReport = "";
  private Set<String> filesRead = Set.of();

  /** Has checked the disks when it returns. A script keeps the node closed until it has run. */
  NodeWatch(Config config, NodeFolders folders, OwnCgroups cgroups) {
    this.config = config;
    this.cgroups = cgroups;
    Optional<HealthScript> script =
        config
            .get(HealthSettings.SCRIPT)
            .map(program -> new HealthScript(config, program, folders.healthOutput()));
    hardware = NodeCapacity.hardware(cgroups);
    Resource capacity = NodeCapacity.of(config, hardware, log::warn);
    status = new Status(capacity, Gpus.devices(config, capacity), true, "");
    disks = new DiskChecker(folders);
    diskVerdict = disks.check(config);
    filesRead = fileStamps(config);
    setScriptReport(script.map(HealthScript::pending).orElse(""));

    Duration diskInterval = config.get(HealthSettings.DISK_INTERVAL);
    Duration scriptInterval = config.get(HealthSettings.SCRIPT_INTERVAL);
    every(diskInterval, diskInterval, this::checkDisks);
    every(CAPACITY_INTERVAL, CAPACITY_INTERVAL, this::checkCapacity);
    script.ifPresent(present -> every(Duration.ZERO, scriptInterval, () -> run(present)));
  }

  /** A new object after each change. */
  Status status() {
    return status;
  }

  /** The listener runs on any thread. */
  void onChange(Runnable listener) {
    onChange = listener;
  }

  int failedFolders() {
    return diskVerdict.failed().size();
  }

  double processorsPerVcore() {
    return (double) hardware.vcores() / Math.max(1, status.capacity().vcores());
  }

  /** After a failure to write: what is wrong with the disks, or nothing. */
  String diskFaults() {
    if (diskVerdict.failed().isEmpty() || System.nanoTime() - disksCheckedAt > RECHECK_NANOS) {
      checkDisks();
    }
    return diskVerdict.report();
  }

  private void checkDisks() {
    synchronized (disks) {
      DiskChecker.Verdict verdict = disks.check(config);
      disksCheckedAt = System.nanoTime();
      Set<Path> before = diskVerdict.failed();
      diskVerdict = verdict;
      if (verdict.healthy() && !verdict.failed().equals(before)) {
        log.warn(
            "{}", verdict.failed().isEmpty() ? "All folders are usable again" : verdict.report());
      }
    }
    publishHealth();
  }

  private void run(HealthScript script) {
    try {
      setScriptReport(script.run());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void setScriptReport(String report) {
    scriptReport = report;
    publishHealth();
  }

  private synchronized void publishHealth() {
    DiskChecker.Verdict verdict = diskVerdict;
    List<String> reports = new ArrayList<>(List.of(verdict.report(), scriptReport));
    reports.removeIf(String::isEmpty);
    boolean healthy = verdict.healthy() && scriptReport.isEmpty();
    String report = String.join(". ", reports);
    if (healthy && !status.healthy()) {
      log.info("This node is healthy, and takes containers");
    } else if (!healthy && status.healthy()) {
      log.warn("This node is unhealthy, and takes no containers: {}", report);
    }
    publish(new Status(status.capacity(), status.gpus(), healthy, report));
  }

  /** Follows the cgroup's limits and the settings' files. A file with a mistake changes nothing. */
  private void checkCapacity() {
    try {
      Set<String> stamps = fileStamps(config);
      Resource now = NodeCapacity.hardware(cgroups);
      boolean edited = !stamps.equals(filesRead);
      if (!edited && now.equals(hardware)) {
        return;
      }
      filesRead = stamps;
      Config next = edited ? config.reload() : config;
      next.check();
      Resource capacity = NodeCapacity.of(next, now, log::warn);
      List<String> gpus = Gpus.devices(next, capacity);
      hardware = now;
      config = next;
      synchronized (this) {
        if (!capacity.equals(status.capacity())) {
          log.info("This node now offers {}", capacity);
        }
        publish(new Status(capacity, gpus, status.healthy(), status.report()));
      }
    } catch (ConfigException | StartException e) {
      log.warn("The node keeps its resources and thresholds as they were: {}", e.getMessage());
    }
  }

  private void publish(Status next) {
    if (!next.equals(status)) {
      status = next;
      onChange.run();
    }
  }

  private static Set<String> fileStamps(Config config) {
    Set<String> stamps = new TreeSet<>();
    config
        .folder()
        .ifPresent(
            folder -> {
              for (String name : FileTrees.names(folder)) {
                File file = new File(folder.toFile(), name);
                if (name.endsWith(".xml")) {
                  stamps.add(name + " " + file.lastModified() + " " + file.length());
                }
              }
            });
    return stamps;
  }

  private void every(Duration first, Duration pause, Runnable task) {
    var unused =
        threads.scheduleWithFixedDelay(
            Halt.guarded(task), first.toMillis(), pause.toMillis(), TimeUnit.MILLISECONDS);
  }

  @Override
  public void close() {
    onChange = () -> {};
    threads.shutdownNow();
    try {
      threads.awaitTermination(10, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
