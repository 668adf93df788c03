package dev.heddle.nodemanager;

import dev.heddle.config.Config;
import dev.heddle.config.HealthSettings;
import dev.heddle.config.NodeSettings;
import dev.heddle.config.Setting;
import dev.heddle.runtime.Halt;
import java.io.File;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Finds which local and log folders are fit for new containers. */
final class DiskChecker {
  private static final String PROBE = ".heddle-probe-" + ProcessHandle.current().pid();

  /**
   * Only a flush reaches the device, but it costs the containers' own writes too much to be
   * frequent.
   */
  private static final Duration SYNC_INTERVAL = Duration.ofMinutes(1);

  /**
   * @param report what is wrong, which may be too little to make the node unhealthy
   * @param failed the folders at fault
   */
  record Verdict(boolean healthy, String report, Set<Path> failed) {}

  /** What is wrong with one folder, if anything. */
  private record Finding(String fault, boolean full, boolean hung) {}

  private record Probe(CompletableFuture<Finding> finding, long began) {}

  private final NodeFolders folders;

  /** A call on a hung disk cannot be interrupted, so each probe has a thread to lose. */
  private final ExecutorService threads =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          5,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          Halt.threads("nm-disk"));

  /** A folder gets no other probe while one is out. */
  private final Map<Path, Probe> probes = new HashMap<>();

  private Set<Path> full = Set.of();
  private long syncedAt = System.nanoTime();

  DiskChecker(NodeFolders folders) {
    this.folders = folders;
  }

  /** Checks every folder, and tells {@link NodeFolders} which to avoid. */
  synchronized Verdict check(Config config) {
    List<String> problems = new ArrayList<>();
    Set<Path> failed = new HashSet<>();
    Set<Path> nowFull = new HashSet<>();
    boolean healthy = true;
    if (config.get(HealthSettings.DISK_CHECK)) {
      Map<Path, Finding> findings = probeAll(config);
      for (Setting<List<Path>> kind : List.of(NodeSettings.LOCAL_DIRS, NodeSettings.LOG_DIRS)) {
        boolean local = kind.equals(NodeSettings.LOCAL_DIRS);
        List<Path> roots = local ? folders.localRoots() : folders.logRoots();
        List<String> faults = new ArrayList<>();
        for (Path root : roots) {
          Finding finding = Objects.requireNonNull(findings.get(root));
          if (finding.full()) {
            nowFull.add(root);
          }
          // Launches and clean-ups that have touched it hold threads that all disks share.
          healthy &= !finding.hung();
          if (!finding.fault().isEmpty()) {
            failed.add(root);
            faults.add((local ? root.getParent() : root) + " " + finding.fault());
          }
        }
        int good = roots.size() - faults.size();
        healthy &= good > 0 && good >= roots.size() * config.get(HealthSettings.MIN_HEALTHY_DISKS);
        if (!faults.isEmpty()) {
          problems.add(
              "%s of %s %s cannot be used: %s"
                  .formatted(faults.size(), roots.size(), kind.key(), String.join("; ", faults)));
        }
      }
      String fault = Objects.requireNonNull(findings.get(folders.records())).fault();
      if (!fault.isEmpty()) {
        healthy = false;
        failed.add(folders.records());
        problems.add("The node's own state in " + folders.records() + " " + fault);
      }
    }
    full = nowFull;
    folders.avoid(failed);
    return new Verdict(healthy, String.join(". ", problems), failed);
  }

  private Map<Path, Finding> probeAll(Config config) {
    boolean sync = System.nanoTime() - syncedAt >= SYNC_INTERVAL.toNanos();
    if (sync) {
      syncedAt = System.nanoTime();
    }
    for (List<Path> roots : List.of(folders.localRoots(), folders.logRoots())) {
      for (Path root : roots) {
        boolean wasFull = full.contains(root);
        begin(
            root,
            () -> {
              String fault = roomFault(root, wasFull, config);
              return fault.isEmpty()
                  ? new Finding(writeFault(root, true, sync), false, false)
                  : new Finding(fault, true, false);
            });
      }
    }
    begin(
        folders.records(),
        () -> new Finding(writeFault(folders.records(), false, false), false, false));
    Duration timeout = config.get(HealthSettings.DISK_TIMEOUT);
    Map<Path, Finding> findings = new HashMap<>();
    probes.forEach((folder, probe) -> findings.put(folder, await(probe, timeout)));
    probes.keySet().removeIf(folder -> !Objects.requireNonNull(findings.get(folder)).hung());
    return findings;
  }

  private void begin(Path folder, Supplier<Finding> look) {
    if (!probes.containsKey(folder)) {
      CompletableFuture<Finding> finding = new CompletableFuture<>();
      probes.put(folder, new Probe(finding, System.nanoTime()));
      threads.execute(() -> finding.complete(look.get()));
    }
  }

  private static Finding await(Probe probe, Duration timeout) {
    long left =
        timeout.toMillis() - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - probe.began());
    String fault =
        "has not answered in %s ms (%s)"
            .formatted(timeout.toMillis(), HealthSettings.DISK_TIMEOUT.key());
    return probe
        .finding()
        .copy()
        .completeOnTimeout(new Finding(fault, false, true), left, TimeUnit.MILLISECONDS)
        .join();
  }

  /** Fullness is as {@code df} shows it: blocks kept for root count neither as used nor as free. */
  private static String roomFault(Path root, boolean wasFull, Config config) {
    File folder = root.toFile();
    long total = folder.getTotalSpace();
    if (total == 0) {
      return "";
    }
    long free = folder.getUsableSpace();
    long used = total - folder.getFreeSpace();
    double percent = 100.0 * used / Math.max(1, used + free);
    Setting<?> key = HealthSettings.DISK_MAX_PERCENT;
    double most = config.get(HealthSettings.DISK_MAX_PERCENT);
    double low = config.get(HealthSettings.DISK_RETURN_PERCENT).orElse(most);
    if (percent <= most && low < most && wasFull) {
      key = HealthSettings.DISK_RETURN_PERCENT;
      most = low;
    }
    String state = String.format(Locale.ROOT, "is %.1f%% full, with %d bytes free", percent, free);
    if (percent > most) {
      String threshold = BigDecimal.valueOf(most).stripTrailingZeros().toPlainString();
      return state + ", over the threshold of " + threshold + "% (" + key.key() + ")";
    }
    long leastMb = config.get(HealthSettings.DISK_MIN_FREE_MB);
    return free >> 20 < leastMb
        ? state
            + ", under the "
            + leastMb
            + " MB needed ("
            + HealthSettings.DISK_MIN_FREE_MB.key()
            + ")"
        : "";
  }

  private String writeFault(Path folder, boolean restore, boolean sync) {
    Path probe = folder.resolve(PROBE);
    try {
      if (restore) {
        folders.restore(folder);
      }
      try (FileChannel file =
          FileChannel.open(probe, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
        file.write(ByteBuffer.allocate(1));
        if (sync) {
          file.force(false);
        }
      } finally {
        Files.deleteIfExists(probe);
      }
      return "";
    } catch (IOException e) {
      return "cannot be written: " + FileTrees.reason(e);
    }
  }
}
