package dev.heddle.simulator;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Collects a trace's jobs, up to the limits that all formats share. */
final class JobList {
  static final int MAX_JOBS = 1_000_000;
  static final int MAX_CONTAINERS = 100_000_000;
  static final String TOO_MANY_CONTAINERS =
      Words.format("too many containers: the limit is %,d", MAX_CONTAINERS);

  private final List<Job> jobs = new ArrayList<>();
  private long containers;

  /** Adds a job, or throws the error, which says where in the file it is. */
  void add(Job job, Function<String, ReplayException> error) {
    containers += job.containers();
    if (jobs.size() == MAX_JOBS) {
      throw error.apply(Words.format("too many jobs: the limit is %,d", MAX_JOBS));
    }
    if (containers > MAX_CONTAINERS) {
      throw error.apply(TOO_MANY_CONTAINERS);
    }
    jobs.add(job);
  }

  List<Job> all(Path file) {
    if (jobs.isEmpty()) {
      throw new ReplayException(file + " has no jobs to run");
    }
    return jobs;
  }
}
