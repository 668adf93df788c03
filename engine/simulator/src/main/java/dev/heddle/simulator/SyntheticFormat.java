package dev.heddle.simulator;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/**
 * The parameter files of the load generator in Hadoop's Scheduler Load Simulator, in both of their
 * forms. The jobs follow the file's distributions, but are not the ones that Hadoop would draw.
 */
final class SyntheticFormat {
  /** Each drawn task is an object, where other formats are bounded by the size of their file. */
  private static final int MAX_TASKS = 10_000_000;

  /** Log-normal, unless it is normal. */
  private record Spread(double mean, double deviation, boolean normal) {
    double draw(Random random) {
      if (normal || mean == 0) {
        return Math.max(0, mean + deviation * random.nextGaussian());
      }
      double variance = StrictMath.log1p(deviation / mean * (deviation / mean));
      return mean * StrictMath.exp(Math.sqrt(variance) * random.nextGaussian() - variance / 2);
    }
  }

  private record Kind(int phase, Spread count, Spread seconds, Spread memory, Spread vcores) {}

  private record JobClass(String name, String user, List<Kind> kinds) {}

  private record Period(double fromSeconds, double toSeconds) {}

  private record Workload(String queue, Lottery<JobClass> classes, Lottery<Period> periods) {}

  private final Set<String> unread = new HashSet<>();
  private final JsonRecord top;
  private final Random random;
  private long drawnTasks;

  private SyntheticFormat(JsonRecord top, long seed) {
    this.top = top;
    this.random = new Random(seed);
  }

  static Trace read(JsonFile json) {
    JsonRecord top = json.first();
    json.forEach(
        each -> {
          if (!each.equals(top)) {
            throw each.error("a file of parameters holds one object, and this is a second");
          }
        });
    long seed = top.whole("rand_seed", Long.MIN_VALUE, Long.MAX_VALUE, 0);
    SyntheticFormat format = new SyntheticFormat(top, seed);
    List<Job> jobs = format.drawJobs().all(json.file());
    long nodes = top.whole("num_nodes", 1, Node.LIMIT);
    Cluster cluster = SlsNodes.counted(nodes, top.whole("nodes_per_rack", 1, Node.LIMIT, nodes));
    List<String> notes = new ArrayList<>();
    notes.add(
        "The file holds parameters, so the jobs are drawn from its distributions with the seed "
            + seed
            + ". They are not the ones that Hadoop would draw. Reduces follow the last map.");
    format.unread.addAll(top.unread());
    format.unread.removeAll(Set.of("description", "workload_name"));
    JsonRecord.noteUnread(format.unread, "trace", notes);
    return new Trace(Trace.Format.SYNTHETIC, jobs, cluster, notes);
  }

  private JobList drawJobs() {
    Lottery<Workload> workloads = new Lottery<>();
    for (JsonRecord each : top.records("workloads")) {
      workloads.add(
          new Workload(each.text("queue_name"), classes(each), periods(each)),
          weight(each, "workload_weight"));
      unread.addAll(each.unread());
    }
    requireSome(workloads, top, "workloads");
    JobList list = new JobList();
    long count = top.whole("num_jobs", 1, JobList.MAX_JOBS);
    for (long i = 1; i <= count; i++) {
      Workload workload = workloads.draw(random);
      JobClass jobClass = workload.classes.draw(random);
      Period period = workload.periods.draw(random);
      double seconds =
          period.fromSeconds + random.nextDouble() * (period.toSeconds - period.fromSeconds);
      List<Tasks> tasks = new ArrayList<>();
      jobClass.kinds.forEach(kind -> drawTasks(kind, tasks));
      if (!tasks.isEmpty()) {
        String name = (jobClass.name + " job " + i).strip();
        list.add(
            new Job(name, Math.round(seconds * 1000), workload.queue, jobClass.user, "", "", tasks),
            top::error);
      }
    }
    return list;
  }

  private void drawTasks(Kind kind, List<Tasks> tasks) {
    long count = kind.count.mean == 0 ? 0 : Math.max(1, amount(kind.count));
    drawnTasks += count;
    if (drawnTasks > MAX_TASKS) {
      throw top.error(Words.format("too many tasks to draw: the limit is %,d", MAX_TASKS));
    }
    Need need = Need.of(new Size(amount(kind.memory), amount(kind.vcores), 0));
    for (long i = 0; i < count; i++) {
      double seconds = Math.min(kind.seconds.draw(random), Trace.MAX_AMOUNT);
      tasks.add(new Tasks(kind.phase, need, 1, Math.round(seconds * 1000)));
    }
  }

  private long amount(Spread spread) {
    return Math.min(Math.round(spread.draw(random)), Trace.MAX_AMOUNT);
  }

  private Lottery<JobClass> classes(JsonRecord workload) {
    Lottery<JobClass> classes = new Lottery<>();
    for (JsonRecord each : workload.records("job_classes")) {
      List<Kind> kinds =
          each.has("tasks")
              ? each.records("tasks").stream().map(this::kind).toList()
              : List.of(kind(each, Tasks.MAPS, "map"), kind(each, Tasks.REDUCES, "reduce"));
      classes.add(
          new JobClass(each.text("class_name"), each.text("user_name"), kinds),
          weight(each, "class_weight"));
      unread.addAll(each.unread());
    }
    requireSome(classes, workload, "job_classes");
    return classes;
  }

  /** Each period runs from its time to the next one's. */
  private static Lottery<Period> periods(JsonRecord workload) {
    Lottery<Period> periods = new Lottery<>();
    List<JsonRecord> points = workload.records("time_distribution");
    for (int i = 0; i < points.size(); i++) {
      JsonRecord next = points.get(Math.min(i + 1, points.size() - 1));
      double from = points.get(i).number("time", 0, Trace.MAX_SECONDS);
      double to = next.number("time", 0, Trace.MAX_SECONDS);
      if (to < from) {
        throw next.error("time", "is before the one above it");
      }
      periods.add(new Period(from, to), weight(points.get(i), "weight"));
    }
    requireSome(periods, workload, "time_distribution");
    return periods;
  }

  private Kind kind(JsonRecord task) {
    Kind kind =
        new Kind(
            task.text("type").equalsIgnoreCase("reduce") ? Tasks.REDUCES : Tasks.MAPS,
            spread(task, "count"),
            spread(task, "time"),
            spread(task, "max_memory"),
            spread(task, "max_vcores"));
    unread.addAll(task.unread());
    return kind;
  }

  private static Kind kind(JsonRecord jobClass, int phase, String word) {
    return new Kind(
        phase,
        flatSpread(jobClass, word.charAt(0) + "tasks"),
        flatSpread(jobClass, word.charAt(0) + "time"),
        flatSpread(jobClass, word + "_max_memory"),
        flatSpread(jobClass, word + "_max_vcores"));
  }

  private static Spread spread(JsonRecord task, String key) {
    if (!task.has(key)) {
      throw task.error(key + " is missing");
    }
    JsonRecord sample = task.record(key);
    return spread(sample, "val", "std", sample.text("dist").equalsIgnoreCase("norm"));
  }

  private static Spread flatSpread(JsonRecord jobClass, String prefix) {
    return spread(jobClass, prefix + "_avg", prefix + "_stddev", false);
  }

  private static Spread spread(JsonRecord record, String mean, String deviation, boolean normal) {
    return new Spread(
        record.number(mean, 0, Trace.MAX_AMOUNT),
        record.has(deviation) ? record.number(deviation, 0, Trace.MAX_AMOUNT) : 0,
        normal);
  }

  private static double weight(JsonRecord record, String key) {
    return record.has(key) ? record.number(key, 0, Trace.MAX_AMOUNT) : 1;
  }

  private static void requireSome(Lottery<?> lottery, JsonRecord owner, String key) {
    if (lottery.isEmpty()) {
      throw owner.error(key, "needs an entry whose weight is above 0");
    }
  }
}
