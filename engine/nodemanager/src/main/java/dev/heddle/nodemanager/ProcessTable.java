package dev.heddle.nodemanager;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the machine's processes from {@code /proc}, cheaply enough to do at each exit. */
final class ProcessTable {
  /** The variable that marks a container's processes, wherever they move. */
  static final String TAG_VARIABLE = "HEDDLE_CONTAINER_TAG";

  static final int TICKS_PER_SECOND = 100;

  private static final long PAGE_BYTES = kilobytes("self/smaps", "KernelPageSize:", 4) << 10;

  /** Among a process's flags, {@code PF_FORKNOEXEC}. */
  private static final int FORKED = 0x40;

  private static final int MAX_LISTINGS = 8;

  /** Pids are handed out in rotation, so one seen this recently is still the same process. */
  private static final long MEMORY_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  /**
   * A living process.
   *
   * @param started in clock ticks since boot
   * @param tag empty if it has none
   * @param starting whether it is within {@code exec}, during which its tag cannot be read
   * @param forked whether it has not called {@code exec} since it was forked
   */
  record Entry(
      int pid,
      int parent,
      int session,
      long started,
      String tag,
      boolean starting,
      boolean forked,
      Usage usage) {}

  private final byte[] buffer = new byte[64 << 10];
  private Map<Integer, Long> startTimes = new HashMap<>();
  private long lastScanNanos = System.nanoTime();

  /** A time no later than the {@link Entry#started} of any process yet to start. */
  static long ticksNow() throws IOException {
    String uptime = Files.readString(Path.of("/proc/uptime"));
    return (long) (Double.parseDouble(uptime.substring(0, uptime.indexOf(' '))) * TICKS_PER_SECOND)
        - 2;
  }

  /** Whether that process lives, and carries the tag. */
  static boolean hasTag(int pid, String tag) {
    try {
      Path file = Path.of("/proc/" + pid + "/environ");
      return tag(Files.readString(file, StandardCharsets.ISO_8859_1)).equals(tag);
    } catch (IOException e) {
      return false;
    }
  }

  /** Its resident memory, with each shared page divided among those that share it. */
  static long proportionalBytes(Entry process) {
    String file = process.pid() + "/smaps_rollup";
    long kilobytes = kilobytes(file, "Pss:", -1);
    if (kilobytes >= 0) {
      return kilobytes << 10;
    }
    // Either the file is closed to this user, or the process has ended and uses nothing.
    return kilobytes(process.pid() + "/status", "VmRSS:", 0) << 10;
  }

  /** A size from a file under {@code /proc}. */
  static long kilobytes(String file, String key, long absent) {
    try (Stream<String> lines = Files.lines(Path.of("/proc", file), StandardCharsets.ISO_8859_1)) {
      return lines
          .filter(line -> line.startsWith(key))
          .mapToLong(line -> Long.parseLong(line.substring(key.length()).replace("kB", "").strip()))
          .findFirst()
          .orElse(absent);
    } catch (IOException | UncheckedIOException e) {
      return absent;
    }
  }

  /** Scans as far back as these trees need, which for those in cgroups is not at all. */
  ProcessIndex scanFor(Collection<ProcessTree> trees) throws IOException {
    long since = trees.stream().mapToLong(ProcessTree::since).min().orElse(Long.MAX_VALUE);
    return new ProcessIndex(since == Long.MAX_VALUE ? List.of() : scan(since));
  }

  /** Those of the pids that live, without their tags. */
  List<Entry> find(List<Integer> pids) throws IOException {
    List<Entry> entries = new ArrayList<>();
    for (int pid : pids) {
      String stat = read(pid, "stat");
      if (stat != null && !stat.isEmpty()) {
        entries.add(entry(pid, fields(stat), "", false));
      }
    }
    return entries;
  }

  /**
   * The processes that started at or after {@code since}.
   *
   * @throws IOException if some could not be read, as when descriptors have run out
   */
  private List<Entry> scan(long since) throws IOException {
    Map<Integer, Long> known =
        System.nanoTime() - lastScanNanos < MEMORY_NANOS ? startTimes : Map.of();
    lastScanNanos = System.nanoTime();
    startTimes = new HashMap<>();
    List<Entry> entries = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    // A process that ends between the listing and its turn may have left a child that is not
    // listed.
    boolean missed = true;
    for (int listing = 0; missed && listing < MAX_LISTINGS; listing++) {
      missed = false;
      String[] names = new File("/proc").list();
      if (names == null) {
        throw new IOException("cannot list /proc");
      }
      for (String name : names) {
        if (Character.isDigit(name.charAt(0)) && seen.add(name)) {
          int pid = Integer.parseInt(name);
          Long started = known.get(pid);
          if (started != null && started < since) {
            startTimes.put(pid, started);
          } else {
            missed |= !inspect(pid, since, entries);
          }
        }
      }
    }
    return entries;
  }

  /** Adds the process if it is of interest. Returns false if it has ended. */
  private boolean inspect(int pid, long since, List<Entry> entries) throws IOException {
    String stat = read(pid, "stat");
    if (stat == null || stat.isEmpty()) {
      return false;
    }
    String[] fields = fields(stat);
    long started = Long.parseLong(fields[19]);
    startTimes.put(pid, started);
    int session = Integer.parseInt(fields[3]);
    if (started < since || session == 0) {
      return true;
    }
    boolean zombie = fields[0].equals("Z") || fields[0].equals("X");
    if (zombie && Integer.parseInt(fields[17]) <= 1) {
      return false;
    }
    String environment = read(pid, "environ");
    boolean starting = environment != null && environment.isEmpty() && !zombie && isChanging(pid);
    String tag = environment == null ? "" : tag(environment);
    entries.add(entry(pid, fields, tag, starting));
    return environment != null;
  }

  /** The name in brackets may hold anything. What follows it is proc(5)'s field 3 onwards. */
  private static String[] fields(String stat) {
    return stat.substring(stat.lastIndexOf(')') + 2).split(" ", 23);
  }

  private static Entry entry(int pid, String[] fields, String tag, boolean starting) {
    // In user and kernel mode, its own and that of the children it has waited for.
    long cpuTicks = 0;
    for (int field = 11; field <= 14; field++) {
      cpuTicks += Long.parseLong(fields[field]);
    }
    return new Entry(
        pid,
        Integer.parseInt(fields[1]),
        Integer.parseInt(fields[3]),
        Long.parseLong(fields[19]),
        tag,
        starting,
        (Long.parseLong(fields[6]) & FORKED) != 0,
        new Usage(Long.parseLong(fields[21]) * PAGE_BYTES, Long.parseLong(fields[20]), cpuTicks));
  }

  /** Tells an environment that is in the making, or being torn down, from one that is empty. */
  private boolean isChanging(int pid) throws IOException {
    String stat = read(pid, "stat");
    if (stat == null || stat.isEmpty()) {
      return true;
    }
    String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", 50);
    boolean running = fields[0].equals("R") || fields[0].equals("D");
    // Fields 50 and 51 say where the environment starts and ends.
    return fields.length < 50 ? running : fields[48].equals("0") || !fields[47].equals(fields[48]);
  }

  private static String tag(String environment) {
    String variables = "\0" + environment + "\0";
    String prefix = "\0" + TAG_VARIABLE + "=";
    int at = variables.indexOf(prefix);
    return at < 0 ? "" : variables.substring(at + prefix.length(), variables.indexOf(0, at + 1));
  }

  /** Returns null if the process has gone, or is not ours to read. */
  private @Nullable String read(int pid, String name) throws IOException {
    File file = new File("/proc/" + pid + "/" + name);
    try (InputStream in = new FileInputStream(file)) {
      StringBuilder text = new StringBuilder();
      for (int length = buffer.length; length == buffer.length; ) {
        length = Math.max(0, in.read(buffer));
        text.append(new String(buffer, 0, length, StandardCharsets.ISO_8859_1));
      }
      return text.toString();
    } catch (IOException e) {
      if (name.equals("stat") && file.canRead()) {
        throw e;
      }
      return null;
    }
  }
}
