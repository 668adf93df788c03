package dev.heddle.bench.differential;

import dev.heddle.bench.differential.Scenario.Job;
import dev.heddle.bench.differential.Scenario.Size;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** What each queue holds once a scheduler has settled. */
record Outcome(Map<String, Size> byQueue, List<Integer> containersByJob) {
  /** Halving this often leaves nothing of what a queue held above its share. */
  private static final int TURNOVERS = 8;

  /**
   * The early jobs fill the cluster and the late ones arrive. Then, again and again, half of every
   * job's containers end and are asked for anew.
   */
  static Outcome of(List<Job> jobs, Side side) {
    try (side) {
      for (boolean late : new boolean[] {false, true}) {
        for (int number = 0; number < jobs.size(); number++) {
          Job job = jobs.get(number);
          if (job.late() == late) {
            side.submit(number, job);
            side.ask(number, job, job.wanted());
          }
        }
        side.settle();
      }
      for (int turnover = 0; turnover < TURNOVERS; turnover++) {
        for (int number = 0; number < jobs.size(); number++) {
          side.finish(number, (side.held(number) + 1) / 2);
          side.ask(number, jobs.get(number), jobs.get(number).wanted() - side.held(number));
        }
        side.settle();
      }
      return tally(jobs, IntStream.range(0, jobs.size()).map(side::held).boxed().toList());
    }
  }

  private static Outcome tally(List<Job> jobs, List<Integer> held) {
    Map<String, Size> byQueue = new TreeMap<>();
    for (int number = 0; number < jobs.size(); number++) {
      Size each = jobs.get(number).size();
      Size all = new Size(each.memory() * held.get(number), each.vcores() * held.get(number));
      List<String> names = Arrays.asList(jobs.get(number).queue().split("\\.", -1));
      for (int depth = 1; depth <= names.size(); depth++) {
        byQueue.merge(
            String.join(".", names.subList(0, depth)),
            all,
            (a, b) -> new Size(a.memory() + b.memory(), a.vcores() + b.vcores()));
      }
    }
    return new Outcome(byQueue, held);
  }

  long gigabytes(String queue) {
    return byQueue.get(queue).memory() / 1024;
  }

  /** The queues whose shares differ by more than the scenario's largest container. */
  List<String> disagreements(Outcome other, Scenario scenario) {
    double container =
        scenario.jobs().stream().map(Job::size).mapToDouble(scenario::share).max().orElseThrow();
    List<String> found = new ArrayList<>();
    byQueue.forEach(
        (queue, here) -> {
          Size there = other.byQueue.get(queue);
          if (Math.abs(scenario.share(here) - scenario.share(there)) > container + 1e-9) {
            found.add(queue + " holds " + here + " against " + there);
          }
        });
    return found;
  }
}
