package dev.heddle.simulator;

import java.util.ArrayList;
import java.util.List;

/** What Hadoop's Rumen makes of MapReduce job histories. Each attempt at a task is a container. */
final class RumenFormat {
  private static final long UNKNOWN = -1;

  private final JobList list = new JobList();
  private int jobsLeftOut;
  private int attemptsLeftOut;

  private RumenFormat() {}

  static Trace read(JsonFile json) {
    RumenFormat format = new RumenFormat();
    json.forEach(format::readJob);
    List<Job> jobs = format.list.all(json.file());
    List<String> notes = new ArrayList<>();
    notes.add(
        "Each attempt at a task is a container, with the size that jobProperties gives, or else "
            + Trace.TASK
            + ". A job asks for its maps when it is submitted, and for its reduces when those have ended.");
    if (format.jobsLeftOut + format.attemptsLeftOut > 0) {
      notes.add(
          Words.format(
              "Left out, for lack of times: %s and %s.",
              Words.count(format.jobsLeftOut, "job"),
              Words.count(format.attemptsLeftOut, "attempt")));
    }
    return new Trace(Trace.Format.RUMEN, jobs, SlsNodes.namedBy(jobs), notes);
  }

  private void readJob(JsonRecord job) {
    List<Tasks> tasks = new ArrayList<>();
    readPhase(job, Tasks.MAPS, "map", tasks);
    readPhase(job, Tasks.REDUCES, "reduce", tasks);
    long submitted = time(job, "submitTime");
    if (tasks.isEmpty() || submitted == UNKNOWN) {
      jobsLeftOut++;
      return;
    }
    list.add(
        new Job(job.text("jobID"), submitted, job.text("queue"), job.text("user"), "", "", tasks),
        job::error);
  }

  private void readPhase(JsonRecord job, int phase, String kind, List<Tasks> tasks) {
    JsonRecord properties = job.record("jobProperties");
    Need need =
        Need.of(
            new Size(
                amount(properties, "mapreduce." + kind + ".memory.mb", Trace.TASK.memoryMb()),
                amount(properties, "mapreduce." + kind + ".cpu.vcores", Trace.TASK.vcores()),
                0));
    for (JsonRecord task : job.records(kind + "Tasks")) {
      for (JsonRecord attempt : task.records("attempts")) {
        long start = time(attempt, "startTime");
        long finish = time(attempt, "finishTime");
        // An attempt that was killed before it started has 0 for its start.
        if (start <= 0 || finish <= 0) {
          attemptsLeftOut++;
        } else if (finish < start) {
          throw attempt.error("finishTime", "is before startTime");
        } else {
          tasks.add(new Tasks(phase, need.near(attempt.text("hostName")), 1, finish - start));
        }
      }
    }
  }

  private static long amount(JsonRecord properties, String key, long otherwise) {
    long amount = properties.whole(key, UNKNOWN, Trace.MAX_AMOUNT, UNKNOWN);
    return amount > 0 ? amount : otherwise;
  }

  private static long time(JsonRecord record, String key) {
    return record.whole(key, UNKNOWN, Trace.MAX_SECONDS * 1000);
  }
}
