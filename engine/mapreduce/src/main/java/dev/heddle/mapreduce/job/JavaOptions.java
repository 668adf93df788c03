package dev.heddle.mapreduce.job;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The options of a job's JVMs. */
public final class JavaOptions {
  private static final Pattern WORD = Pattern.compile("(?:[^\\s\"']++|\"[^\"]*+\"|'[^']*+')++");
  private static final Pattern QUOTED = Pattern.compile("\"([^\"]*)\"|'([^']*)'");
  private static final Pattern HEAP =
      Pattern.compile("(?:-Xmx|-XX:MaxHeapSize=)([0-9]{1,15})([kKmMgGtT]?)");

  private JavaOptions() {}

  /** Splits at white space that is not in quotes. */
  public static List<String> split(String text) {
    Matcher words = WORD.matcher(text);
    if (!words.replaceAll("").isBlank()) {
      throw new IllegalArgumentException("a quote is not closed");
    }
    return words
        .reset()
        .results()
        .map(word -> QUOTED.matcher(word.group()).replaceAll("$1$2"))
        .toList();
  }

  /** The largest heap that the options allow; unless they say, 80% of the container. */
  public static long heapMb(List<String> options, long containerMb) {
    long heapMb = containerMb * 4 / 5;
    // The JVM obeys the last one.
    for (String option : options) {
      Matcher heap = HEAP.matcher(option);
      if (heap.matches()) {
        String unit = heap.group(2).toLowerCase(Locale.ROOT);
        int power = unit.isEmpty() ? 0 : "kmgt".indexOf(unit) + 1;
        heapMb = (long) Math.ceil(Double.parseDouble(heap.group(1)) * Math.pow(1024, power - 2));
      }
    }
    return heapMb;
  }

  /** Heddle's options for a JVM in a container of this size, and then the user's, which win. */
  public static List<String> complete(List<String> tuning, List<String> user, long containerMb) {
    List<String> options = new ArrayList<>();
    options.add("-Xmx" + heapMb(user, containerMb) + "m");
    if (user.stream().noneMatch(option -> option.matches("-XX:\\+Use\\w+GC"))) {
      options.add("-XX:+UseSerialGC");
    }
    // A JVM's usual reservations would fail a node's check of virtual memory.
    options.addAll(
        List.of(
            "-XX:CompressedClassSpaceSize=96m",
            "-XX:ReservedCodeCacheSize=64m",
            "-XX:-UsePerfData",
            "-XX:+DisplayVMOutputToStderr",
            "-Dsun.misc.unsafe.memory.access=allow"));
    options.addAll(tuning);
    options.addAll(user);
    return options;
  }

  /** In another locale, a JVM may be unable to name the input's files. */
  public static Map<String, String> environment() {
    return Map.of("LC_ALL", "C.UTF-8", "MALLOC_ARENA_MAX", "2");
  }
}
