package dev.heddle.nodemanager;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reads the machine's processes from {@code /proc}, cheaply enough to do at each exit. */
final class ProcessTable {
  /** The variable that marks a container's processes, wherever they move. */
  static final String TAG_VARIABLE = "HEDDLE_CONTAINER_TAG";

  private static final int TICKS_PER_SECOND = 100;
  private static final int MAX_LISTINGS = 8;

  /** Pids are handed out in rotation, so one seen this recently is still the same process. */
  private static final long MEMORY_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  /**
   * A living process.
   *
   * @param started in clock ticks since boot
   * @param tag empty if it has none
   * @param starting whether it is within {@code exec}, during which its tag cannot be read
   */
  record Entry(int pid, int parent, int session, long started, String tag, boolean starting) {}

  private final byte[] buffer = new byte[64 << 10];
  private Map<Integer, Long> startTimes = new HashMap<>();
  private long lastScanNanos = System.nanoTime();

  /** A time no later than the {@link Entry#started} of any process yet to start. */
  static long ticksNow() throws IOException {
    String uptime = Files.readString(Path.of("/proc/uptime"));
    return (long) (Double.parseDouble(uptime.substring(0, uptime.indexOf(' '))) * TICKS_PER_SECOND)
        - 2;
  }

  /**
   * The processes that started at or after {@code since}.
   *
   * @throws IOException if some could not be read, as when descriptors have run out
   */
  List<Entry> scan(long since) throws IOException {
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
    // The name in brackets may hold anything. What follows it is proc(5)'s field 3 onwards.
    String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", 21);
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
    entries.add(new Entry(pid, Integer.parseInt(fields[1]), session, started, tag, starting));
    return environment != null;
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
