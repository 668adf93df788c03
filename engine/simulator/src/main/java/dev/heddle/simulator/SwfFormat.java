package dev.heddle.simulator;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The Standard Workload Format of the Parallel Workloads Archive. Each job is one gang. */
final class SwfFormat {
  private static final List<String> COLUMNS =
      List.of(
          "job number",
          "submit time",
          "wait time",
          "run time",
          "allocated processors",
          "CPU time",
          "used memory",
          "requested processors",
          "requested time",
          "requested memory",
          "status",
          "user",
          "group",
          "program",
          "queue",
          "partition",
          "preceding job",
          "think time");

  private static final Pattern UNKNOWN = Pattern.compile("[-\u2212]1([.,]0+)?");
  private static final String GAP = "[ \t\",;|]++";
  private static final Pattern PROCESSORS = Pattern.compile("MaxProcs:" + GAP + "([0-9]{1,9})");
  private static final Pattern QUEUE =
      Pattern.compile("\\bQueue:" + GAP + "([0-9]{1,9})" + GAP + "([\\w-]++)");

  /** Statuses 2 to 4 mark the parts of a job that ran in several, which also has a row in all. */
  private static final Pattern PART_OF_A_JOB = Pattern.compile("[234]([.,]0+)?");

  private static final Need MEMBER = new Need(Trace.TASK, 0, List.of(), "", true);

  private SwfFormat() {}

  static Trace read(BareRows rows, String text) {
    CsvTable table = rows.as(COLUMNS);
    Map<String, String> queueNames = new HashMap<>();
    QUEUE.matcher(text).results().forEach(match -> queueNames.put(match.group(1), match.group(2)));
    JobList list = new JobList();
    long leftOut = 0;
    long widest = 1;
    while (rows.next("SWF", COLUMNS.size())) {
      String name = "job " + table.name("job number");
      for (String column : COLUMNS) {
        if (!CsvNumber.looksLikeOne(table.requiredText(column))) {
          throw table.error(column + " must be a number, or -1 if it is unknown");
        }
      }
      long allocated = known(table, "allocated processors");
      long processors = allocated > 0 ? allocated : known(table, "requested processors");
      if (processors <= 0
          || isUnknown(table, "run time")
          || isUnknown(table, "submit time")
          || PART_OF_A_JOB.matcher(table.text("status")).matches()) {
        leftOut++;
        continue;
      }
      widest = Math.max(widest, processors);
      String queue = named("", known(table, "queue"));
      list.add(
          new Job(
              name,
              table.millis("submit time"),
              queueNames.getOrDefault(queue, queue),
              named("user", known(table, "user")),
              named("group", known(table, "group")),
              "",
              List.of(new Tasks(0, MEMBER, (int) processors, table.millis("run time")))),
          table::error);
    }
    List<String> notes = new ArrayList<>();
    notes.add(
        "Each job is a gang, with a container of "
            + Trace.TASK
            + " for each processor. The log's own memory figures and waits have no effect.");
    if (leftOut > 0) {
      notes.add(
          "Left out, for lack of a time or processors, or as parts of another: "
              + Words.count(leftOut, "row")
              + ".");
    }
    table.noteShortenedNumbers(notes);
    return new Trace(Trace.Format.SWF, list.all(rows.file()), machine(text, widest), notes);
  }

  private static Cluster machine(String text, long widest) {
    Matcher header = PROCESSORS.matcher(text);
    long stated = header.find() ? Long.parseLong(header.group(1)) : 0;
    List<Node> nodes = Cluster.equalNodes(stated > 0 ? stated : widest, Node.LIMIT, Trace.TASK);
    return new Cluster(
        nodes,
        Words.format(
            "there is a node that holds one container for each of %s of %s",
            Words.count(nodes.size(), "processor"),
            stated > 0 ? "the header's MaxProcs" : "the widest job"),
        true);
  }

  private static boolean isUnknown(CsvTable table, String column) {
    return UNKNOWN.matcher(table.text(column)).matches();
  }

  /** The cell, or -1. */
  private static long known(CsvTable table, String column) {
    return isUnknown(table, column) ? -1 : table.whole(column, Trace.MAX_AMOUNT);
  }

  private static String named(String prefix, long number) {
    return number < 0 ? "" : prefix + number;
  }
}
