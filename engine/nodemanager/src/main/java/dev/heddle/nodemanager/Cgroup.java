package dev.heddle.nodemanager;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;

/**
 * A container's cgroup. The control files that exist decide what it can limit.
 *
 * @param folders one in version 2; in version 1 the memory controller's, then perhaps the CPU's
 */
record Cgroup(List<Path> folders) {
  static final String PROCESSES = "cgroup.procs";

  private static final long PERIOD_MICROS = 100_000;
  private static final long LEAST_QUOTA_MICROS = 1000;

  void create() throws IOException {
    for (Path folder : folders) {
      if (!Files.isDirectory(folder)) {
        Files.createDirectory(folder);
      }
    }
  }

  /**
   * The files to which a process writes 0 to join. Moving one thread, as version 1 can, spares a
   * wait of many milliseconds on a lock in the kernel.
   */
  List<Path> doors() {
    return folders.stream()
        .map(
            folder ->
                folder.resolve(Files.exists(folder.resolveSibling("tasks")) ? "tasks" : PROCESSES))
        .toList();
  }

  boolean exists() {
    return Files.isDirectory(folders.get(0));
  }

  boolean controlsMemory() {
    return has("memory.max") || has("memory.limit_in_bytes");
  }

  boolean controlsCpu() {
    return has("cpu.weight") || has("cpu.shares");
  }

  /** Version 1 throws if more than this is in use, where version 2 kills. */
  void limitMemory(long bytes) throws IOException {
    // Swap would let a container outgrow its limit unnoticed.
    set("memory.swap.max", "0");
    set("memory.swappiness", "0");
    set("memory.max", Long.toString(bytes));
    set("memory.limit_in_bytes", Long.toString(bytes));
  }

  void weighCpu(long vcores) throws IOException {
    set("cpu.weight", Long.toString(100 * Math.min(vcores, 100)));
    set("cpu.shares", Long.toString(1024 * Math.min(vcores, 256)));
  }

  void capCpu(double processors) throws IOException {
    long quota = Math.max(LEAST_QUOTA_MICROS, Math.round(processors * PERIOD_MICROS));
    set("cpu.max", quota + " " + PERIOD_MICROS);
    set("cpu.cfs_quota_us", Long.toString(quota));
  }

  /** Whether the kernel killed a process for this group's limit, and not for the machine's. */
  boolean wasOutOfMemory(long limit) {
    Path events = folders.get(0).resolve("memory.events");
    if (Files.exists(events)) {
      return number(events, "oom_kill ", 0) > 0 && number(events, "oom ", 0) > 0;
    }
    return number(folders.get(0).resolve("memory.oom_control"), "oom_kill ", 0) > 0
        && number(folders.get(0).resolve("memory.max_usage_in_bytes"), "", 0) >= limit * 0.9;
  }

  /** Its processes, with those of any group that one of them made below it. */
  List<Integer> pids() throws IOException {
    List<Integer> pids = new ArrayList<>();
    addPids(folders.get(0), pids);
    return pids;
  }

  /** Returns false while the kernel still holds an ending process in it. */
  boolean remove() {
    boolean gone = true;
    for (Path folder : folders) {
      gone &= remove(folder.toFile());
    }
    return gone;
  }

  /** The number that follows {@code prefix} on a line of a control file. */
  static long number(Path file, String prefix, long absent) {
    try {
      for (String line : Files.readAllLines(file)) {
        if (line.startsWith(prefix)) {
          return Long.parseLong(line.substring(prefix.length()));
        }
      }
      return absent;
    } catch (IOException | NumberFormatException e) {
      return absent;
    }
  }

  private static void addPids(Path folder, List<Integer> pids) throws IOException {
    try {
      for (String line : Files.readAllLines(folder.resolve(PROCESSES))) {
        pids.add(Integer.valueOf(line));
      }
      // A folder's count of links tells, without a listing, whether it holds others.
      if ((int) Files.getAttribute(folder, "unix:nlink") > 2) {
        for (File child : children(folder.toFile())) {
          addPids(child.toPath(), pids);
        }
      }
    } catch (NoSuchFileException e) {
      // A group that has gone holds nothing.
    }
  }

  private static boolean remove(File folder) {
    if (folder.delete()) {
      return true;
    }
    children(folder).forEach(Cgroup::remove);
    return folder.delete() || !folder.exists();
  }

  private static List<File> children(File folder) {
    File[] children = folder.listFiles(File::isDirectory);
    return children == null ? List.of() : List.of(children);
  }

  private boolean has(String control) {
    return folders.stream().anyMatch(folder -> folder.resolve(control).toFile().exists());
  }

  private void set(String control, String value) throws IOException {
    for (Path folder : folders) {
      Path file = folder.resolve(control);
      if (file.toFile().exists()) {
        Files.writeString(
            file, value, StandardOpenOption.WRITE, StandardOpenOption.TRUNCATE_EXISTING);
      }
    }
  }
}
