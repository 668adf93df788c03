package dev.heddle.client.run;

import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.FinalStatus;
import java.util.BitSet;
import java.util.Map;
import java.util.TreeMap;

/** Which tasks are settled, and whether one that ended badly gets another run. */
final class Scoreboard {
  /** Stops a task that itself brings nodes down. */
  static final int MOST_INTERRUPTIONS = 10;

  private static final int MOST_FAILURES_NAMED = 5;

  private final Job job;
  private final int[] failures;
  private final int[] interruptions;
  private final BitSet settled = new BitSet();
  private final TreeMap<Integer, String> named = new TreeMap<>();
  private int settledCount;
  private int failedCount;

  Scoreboard(Job job) {
    this.job = job;
    failures = new int[job.tasks()];
    interruptions = new int[job.tasks()];
  }

  /** Notes the end of a run, and returns whether the task should run again. */
  boolean ended(int task, int exitStatus, String diagnostics) {
    if (settled.get(task)) {
      return false;
    }
    if (exitStatus == ExitStatus.PREEMPTED) {
      return true;
    }
    Ending ending = Ending.of(exitStatus);
    if (ending == Ending.SUCCEEDED) {
      settle(task);
      return false;
    }
    boolean again =
        ending == Ending.FAILED
            ? ++failures[task] <= job.retries()
            : job.retries() > 0 && ++interruptions[task] <= MOST_INTERRUPTIONS;
    if (!again) {
      boolean hint = ending == Ending.INTERRUPTED && job.retries() == 0;
      fail(
          task,
          Ending.describe(exitStatus, diagnostics) + (hint ? " (--retries 1 would rerun it)" : ""));
    }
    return again;
  }

  void fail(int task, String how) {
    settle(task);
    failedCount++;
    named.put(task, how);
    if (named.size() > MOST_FAILURES_NAMED) {
      named.pollLastEntry();
    }
  }

  /** The first task from this one on that has yet to run, or the number of tasks. */
  int nextOpen(int from) {
    return settled.nextClearBit(from);
  }

  boolean isComplete() {
    return settledCount == job.tasks();
  }

  float progress() {
    return (float) settledCount / job.tasks();
  }

  FinalStatus status() {
    return failedCount == 0 ? FinalStatus.SUCCEEDED : FinalStatus.FAILED;
  }

  String diagnostics() {
    if (failedCount == 0) {
      return "";
    }
    StringBuilder text = new StringBuilder();
    text.append(failedCount).append(" of ").append(job.tasks());
    text.append(job.tasks() == 1 ? " task failed" : " tasks failed");
    String separator = ": ";
    for (Map.Entry<Integer, String> failure : named.entrySet()) {
      text.append(separator).append("task ").append(failure.getKey());
      text.append(' ').append(failure.getValue());
      separator = "; ";
    }
    return text.append(failedCount > named.size() ? "; and more" : "").toString();
  }

  private void settle(int task) {
    settled.set(task);
    settledCount++;
  }
}
