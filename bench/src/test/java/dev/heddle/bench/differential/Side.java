package dev.heddle.bench.differential;

import dev.heddle.bench.differential.Scenario.Job;

/** One of the schedulers being compared. Jobs are known by their place in the scenario. */
interface Side extends AutoCloseable {
  void submit(int number, Job job);

  /** Ends the job's oldest containers. */
  void finish(int number, int containers);

  /** Sets how many more containers the job wants. */
  void ask(int number, Job job, int containers);

  /** Schedules until nothing more is granted. */
  void settle();

  int held(int number);

  @Override
  void close();
}
