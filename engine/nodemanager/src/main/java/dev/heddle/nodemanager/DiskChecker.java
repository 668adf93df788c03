package dev.heddle.nodemanager;

import dev.heddle.config.Config;
import dev.heddle.config.HealthSettings;
import dev.heddle.config.NodeSettings;
import dev.heddle.config.Setting;
import java.io.File;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Finds which local and log folders are fit for new containers. */
final class DiskChecker {
  private static final String PROBE = ".heddle-probe-" + ProcessHandle.current().pid();

  /**
   * @param report what is wrong, which may be too little to make the node unhealthy
   * @param failed the folders at fault
   */
  record Verdict(boolean healthy, String report, Set<Path> failed) {}

  private final NodeFolders folders;
  private Set<Path> full = Set.of();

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
      for (Setting<List<Path>> kind : List.of(NodeSettings.LOCAL_DIRS, NodeSettings.LOG_DIRS)) {
        boolean local = kind.equals(NodeSettings.LOCAL_DIRS);
        List<Path> roots = local ? folders.localRoots() : folders.logRoots();
        List<String> faults = new ArrayList<>();
        for (Path root : roots) {
          String fault = roomFault(root, config);
          if (fault.isEmpty()) {
            fault = writeFault(root, true);
          } else {
            nowFull.add(root);
          }
          if (!fault.isEmpty()) {
            failed.add(root);
            faults.add((local ? root.getParent() : root) + " " + fault);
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
      String fault = writeFault(folders.records(), false);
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

  /** Fullness is as {@code df} shows it: blocks kept for root count neither as used nor as free. */
  private String roomFault(Path root, Config config) {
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
    if (percent <= most && low < most && full.contains(root)) {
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

  private String writeFault(Path folder, boolean restore) {
    Path probe = folder.resolve(PROBE);
    try {
      if (restore) {
        folders.restore(folder);
      }
      try {
        Files.write(probe, new byte[1]);
      } finally {
        Files.deleteIfExists(probe);
      }
      return "";
    } catch (IOException e) {
      return "cannot be written: " + FileTrees.reason(e);
    }
  }
}
