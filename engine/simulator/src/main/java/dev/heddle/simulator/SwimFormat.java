package dev.heddle.simulator;

import java.util.ArrayList;
import java.util.List;

/** SWIM's samples of MapReduce jobs. They have only times and bytes, so the rest is a model. */
final class SwimFormat {
  static final List<String> COLUMNS =
      List.of("job name", "submit time", "gap", "input bytes", "shuffle bytes", "output bytes");

  private static final long BYTES_PER_MAP = 128L << 20;
  private static final long BYTES_PER_REDUCE = 1L << 30;
  private static final long BYTES_PER_SECOND = 8L << 20;
  private static final long START_SECONDS = 5;

  /** Some jobs write terabytes from almost no input, which would be one task that runs for days. */
  private static final long LONGEST_SECONDS = 3600;

  private static final long MAX_BYTES = JobList.MAX_CONTAINERS * BYTES_PER_MAP;
  private static final int TASKS_PER_NODE = 16;
  private static final int NODES_PER_RACK = 40;
  private static final int PERCENT_FULL = 60;
  private static final Need NEED = Need.of(Trace.TASK);

  private SwimFormat() {}

  static Trace read(BareRows rows) {
    CsvTable table = rows.as(COLUMNS);
    JobList list = new JobList();
    while (rows.next("SWIM", COLUMNS.size())) {
      String name = table.name("job name");
      long arrival = table.millis("submit time");
      // The gap only repeats what the times say, but a row where it is no number is damaged.
      table.millis("gap");
      List<Tasks> tasks =
          tasks(
              table.whole("input bytes", MAX_BYTES),
              table.whole("shuffle bytes", MAX_BYTES),
              table.whole("output bytes", MAX_BYTES));
      list.add(Job.anonymous(name, arrival, tasks), table::error);
    }
    List<Job> jobs = list.all(rows.file());
    List<String> notes = new ArrayList<>();
    notes.add(
        Words.format(
            "SWIM has only bytes, so the tasks are a model: a map for each %d MiB of input, then a"
                + " reduce for each %d GiB of shuffle. Each takes %s, for %d s plus a second for"
                + " each %d MiB that it reads or writes as the job's output, up to an hour.",
            BYTES_PER_MAP >> 20,
            BYTES_PER_REDUCE >> 30,
            Trace.TASK,
            START_SECONDS,
            BYTES_PER_SECOND >> 20));
    table.noteShortenedNumbers(notes);
    return new Trace(Trace.Format.SWIM, jobs, sizedFor(jobs), notes);
  }

  private static List<Tasks> tasks(long input, long shuffle, long output) {
    long maps = Math.max(1, divideUp(input, BYTES_PER_MAP));
    return shuffle == 0
        ? List.of(sharing(Tasks.MAPS, maps, input + output))
        : List.of(
            sharing(Tasks.MAPS, maps, input),
            sharing(Tasks.REDUCES, divideUp(shuffle, BYTES_PER_REDUCE), shuffle + output));
  }

  private static Tasks sharing(int phase, long count, long bytes) {
    long seconds = START_SECONDS + divideUp(bytes, count * BYTES_PER_SECOND);
    return new Tasks(
        phase, NEED, Math.toIntExact(count), Math.min(seconds, LONGEST_SECONDS) * 1000);
  }

  private static Cluster sizedFor(List<Job> jobs) {
    double work = 0;
    long first = Long.MAX_VALUE;
    long last = 0;
    for (Job job : jobs) {
      long end = job.arrivalMillis();
      for (Tasks tasks : job.tasks()) {
        work += (double) tasks.count() * (double) tasks.runMillis();
        end += tasks.runMillis();
      }
      first = Math.min(first, job.arrivalMillis());
      last = Math.max(last, end);
    }
    double count = work / (double) (last - first) / TASKS_PER_NODE * 100 / PERCENT_FULL;
    Size size = Size.of(resource -> Trace.TASK.get(resource) * TASKS_PER_NODE);
    return new Cluster(
        Cluster.equalNodes((long) Math.ceil(count), NODES_PER_RACK, size),
        Words.format(
            "there are as many nodes of %s as the trace, at its own pace, would keep %d%% full",
            size, PERCENT_FULL),
        false);
  }

  private static long divideUp(long amount, long each) {
    return (amount + each - 1) / each;
  }
}
