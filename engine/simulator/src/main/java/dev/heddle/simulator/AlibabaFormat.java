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
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The pod and node lists of Alibaba's GPU cluster trace of 2023. One pod is one container. */
final class AlibabaFormat {
  /** A list without times must still end, or the pods that find no room would wait for ever. */
  private static final Duration UNTIMED_RUN = Duration.ofHours(1);

  private static final Pattern HEADER = Pattern.compile("(?i)cpu[-_ ]milli|memory[-_ ]mib");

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
      List.of("sn", "cpu_milli", "memory_mib", "gpu", "model", "label");

  private AlibabaFormat() {}

  static boolean hasHeader(String text) {
    return text.lines()
        .filter(line -> !line.isBlank())
        .limit(CsvTable.MOST_TITLE_ROWS + 1)
        .anyMatch(HEADER.asPredicate());
  }

  static Trace readPods(Path file, String text) {
    CsvTable table =
        CsvTable.open(file, text, "pod list", List.of("name", "cpu_milli", "memory_mib"));
    boolean timed = table.has("creation_time");
    if (timed != table.has("deletion_time")) {
      throw table.error("creation_time and deletion_time go together, and one is missing");
    }
    JobList list = new JobList();
    while (table.next()) {
      long arrival = timed ? table.millis("creation_time") : 0;
      long run = timed ? runMillis(table, arrival) : UNTIMED_RUN.toMillis();
      String name = table.name("name");
      Need need =
          Need.of(size(table, "num_gpu", RoundingMode.CEILING))
              .onModels(models(table.text("gpu_spec")));
      list.add(Job.anonymous(name, arrival, List.of(new Tasks(0, need, 1, run))), table::error);
    }
    List<Job> pods = list.all(file);
    List<String> notes = new ArrayList<>();
    if (!timed) {
      notes.add("The trace has no times, so every pod arrives at once and runs for an hour.");
    }
    table.noteShortenedNumbers(notes);
    noteUnused(table, "trace", POD_COLUMNS, notes);
    return new Trace(Trace.Format.ALIBABA, pods, sizedFor(pods), notes);
  }

  /** Equal nodes that each fit any pod, and together have what the trace holds at its peak. */
  private static Cluster sizedFor(List<Job> pods) {
    Size largest = new Size(1, 1, 0);
    TreeMap<Long, Size> changes = new TreeMap<>();
    for (Job pod : pods) {
      Tasks task = pod.tasks().get(0);
      Size size = task.need().size();
      largest = largest.max(size);
      changes.merge(pod.arrivalMillis(), size, Size::plus);
      changes.merge(pod.arrivalMillis() + task.runMillis(), Size.ZERO.minus(size), Size::plus);
    }
    Size held = Size.ZERO;
    Size peak = Size.ZERO;
    for (Size change : changes.values()) {
      held = held.plus(change);
      peak = peak.max(held);
    }
    long count = 1;
    for (int resource = 0; resource < Size.RESOURCES; resource++) {
      long each = Math.max(1, largest.get(resource));
      count = Math.max(count, (peak.get(resource) + each - 1) / each);
    }
    return new Cluster(
        Cluster.equalNodes(count, Node.LIMIT, largest),
        "there are enough nodes for the trace's own peak, each with " + largest,
        false);
  }

  static List<Node> readNodes(Path file, String text, List<String> notes) {
    CsvTable table =
        CsvTable.open(file, text, "node list", List.of("sn", "cpu_milli", "memory_mib"));
    List<Node> nodes = new ArrayList<>();
    Set<String> names = new HashSet<>();
    while (table.next()) {
      String name = table.name("sn");
      if (!names.add(name)) {
        throw table.error("the node " + Printable.quote(name) + " is listed twice");
      }
      if (nodes.size() == Node.LIMIT) {
        throw table.error(Node.TOO_MANY);
      }
      // A node cannot offer the whole of a core that it has only part of.
      Size size = size(table, "gpu", RoundingMode.FLOOR);
      nodes.add(
          new Node(name, "", size, model(table.text("model")), "", false)
              .labelled(table.text("label")));
    }
    if (nodes.isEmpty()) {
      throw new ReplayException(file + " has a header and no nodes");
    }
    table.noteShortenedNumbers(notes);
    noteUnused(table, "node list", NODE_COLUMNS, notes);
    return nodes;
  }

  private static Size size(CsvTable table, String gpuColumn, RoundingMode rounding) {
    BigDecimal gpus =
        table.has(gpuColumn) ? table.number(gpuColumn, Trace.MAX_AMOUNT) : BigDecimal.ZERO;
    return new Size(
        table.number("memory_mib", Trace.MAX_AMOUNT).setScale(0, rounding).longValueExact(),
        table
            .number("cpu_milli", Trace.MAX_AMOUNT)
            .movePointLeft(3)
            .setScale(0, rounding)
            .longValueExact(),
        gpus.setScale(0, rounding).longValueExact());
  }

  /** The recorded wait is no part of the work. A pod that never started has only its lifetime. */
  private static long runMillis(CsvTable table, long created) {
    boolean started = !table.text("scheduled_time").isEmpty();
    long start = started ? table.millis("scheduled_time") : created;
    long end = table.millis("deletion_time");
    if (start < created) {
      throw table.error("scheduled_time is before creation_time");
    }
    if (end < start) {
      throw table.error(
          "deletion_time is before " + (started ? "scheduled_time" : "creation_time"));
    }
    return end - start;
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
