package dev.heddle.simulator;

import dev.heddle.config.Printable;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The pod and node lists of Alibaba's GPU cluster trace of 2023. One pod is one container. */
final class AlibabaFormat {
  static final int MAX_PODS = 1_000_000;
  static final int MAX_NODES = 100_000;

  /** A list without times must still end, or the pods that find no room would wait for ever. */
  private static final Duration UNTIMED_RUN = Duration.ofHours(1);

  private static final long MAX_AMOUNT = 1_000_000_000;

  /** Leaves room for seconds since 1970, and refuses milliseconds since then. */
  private static final long MAX_SECONDS = 5_000_000_000L;

  private static final List<String> POD_COLUMNS =
      List.of(
          "name",
          "cpu_milli",
          "memory_mib",
          "num_gpu",
          "gpu_spec",
          "creation_time",
          "deletion_time",
          "scheduled_time");
  private static final List<String> NODE_COLUMNS =
      List.of("sn", "cpu_milli", "memory_mib", "gpu", "model");

  private AlibabaFormat() {}

  static Trace readPods(Path file) {
    CsvTable table = CsvTable.open(file, "pod list", List.of("name", "cpu_milli", "memory_mib"));
    boolean timed = table.has("creation_time");
    if (timed != table.has("deletion_time")) {
      throw table.error("creation_time and deletion_time go together, and one is missing");
    }
    List<Request> pods = new ArrayList<>();
    while (table.next()) {
      if (pods.size() == MAX_PODS) {
        throw table.error("too many pods: the limit is " + MAX_PODS);
      }
      long arrival = timed ? millis(table, "creation_time") : 0;
      long run = timed ? runMillis(table, arrival) : UNTIMED_RUN.toMillis();
      pods.add(
          new Request(
              name(table, "name"),
              arrival,
              run,
              size(table, "num_gpu", RoundingMode.CEILING),
              models(table.text("gpu_spec"))));
    }
    if (pods.isEmpty()) {
      throw new ReplayException(file + " has a header and no pods");
    }
    List<String> notes = new ArrayList<>();
    if (!timed) {
      notes.add("The trace has no times, so every pod arrives at once and runs for an hour.");
    }
    table.noteShortenedNumbers(notes);
    noteUnused(table, "trace", POD_COLUMNS, notes);
    return new Trace(pods, notes);
  }

  static List<Node> readNodes(Path file, List<String> notes) {
    CsvTable table = CsvTable.open(file, "node list", List.of("sn", "cpu_milli", "memory_mib"));
    List<Node> nodes = new ArrayList<>();
    Set<String> names = new HashSet<>();
    while (table.next()) {
      String name = name(table, "sn");
      if (!names.add(name)) {
        throw table.error("the node " + Printable.quote(name) + " is listed twice");
      }
      if (nodes.size() == MAX_NODES) {
        throw table.error("too many nodes: the limit is " + MAX_NODES);
      }
      // A node cannot offer the whole of a core that it has only part of.
      nodes.add(new Node(name, size(table, "gpu", RoundingMode.FLOOR), model(table.text("model"))));
    }
    if (nodes.isEmpty()) {
      throw new ReplayException(file + " has a header and no nodes");
    }
    table.noteShortenedNumbers(notes);
    noteUnused(table, "node list", NODE_COLUMNS, notes);
    return nodes;
  }

  private static String name(CsvTable table, String column) {
    String name = table.requiredText(column);
    if (name.matches("(?i)(grand |sub)?(totals?|sum):?")) {
      throw table.error("this looks like a row of totals: remove it");
    }
    return name;
  }

  private static Size size(CsvTable table, String gpuColumn, RoundingMode rounding) {
    BigDecimal gpus = table.has(gpuColumn) ? table.number(gpuColumn, MAX_AMOUNT) : BigDecimal.ZERO;
    return new Size(
        table.number("memory_mib", MAX_AMOUNT).setScale(0, rounding).longValueExact(),
        table
            .number("cpu_milli", MAX_AMOUNT)
            .movePointLeft(3)
            .setScale(0, rounding)
            .longValueExact(),
        gpus.setScale(0, rounding).longValueExact());
  }

  /** The recorded wait is no part of the work. A pod that never started has only its lifetime. */
  private static long runMillis(CsvTable table, long created) {
    boolean started = !table.text("scheduled_time").isEmpty();
    long start = started ? millis(table, "scheduled_time") : created;
    long end = millis(table, "deletion_time");
    if (start < created) {
      throw table.error("scheduled_time is before creation_time");
    }
    if (end < start) {
      throw table.error(
          "deletion_time is before " + (started ? "scheduled_time" : "creation_time"));
    }
    return end - start;
  }

  private static long millis(CsvTable table, String column) {
    return table
        .number(column, MAX_SECONDS)
        .movePointRight(3)
        .setScale(0, RoundingMode.HALF_UP)
        .longValueExact();
  }

  private static List<String> models(String spec) {
    return Arrays.stream(spec.split("\\|"))
        .map(AlibabaFormat::model)
        .filter(model -> !model.isEmpty())
        .distinct()
        .sorted()
        .toList();
  }

  /** Data frames write an empty cell as one of these words. */
  private static String model(String text) {
    String model = text.strip().toUpperCase(Locale.ROOT);
    return Set.of("NAN", "NA", "N/A", "NULL", "NONE").contains(model) ? "" : model;
  }

  private static void noteUnused(
      CsvTable table, String file, List<String> used, List<String> notes) {
    List<String> unused = table.columnsOtherThan(used);
    if (!unused.isEmpty()) {
      notes.add(
          "Columns of the "
              + file
              + " that have no effect: "
              + String.join(", ", unused)
              + "."
              + (unused.contains("gpu_milli") ? " Part of a GPU counts as a whole one." : ""));
    }
  }
}
