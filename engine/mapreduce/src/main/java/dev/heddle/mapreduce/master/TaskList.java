package dev.heddle.mapreduce.master;

import dev.heddle.mapreduce.io.Split;
import dev.heddle.mapreduce.job.JobException;
import dev.heddle.mapreduce.job.Phase;
import dev.heddle.mapreduce.master.TaskRecord.State;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** The maps, or the reducers, of a job, and which of them wait. */
final class TaskList {
  /** Each master numbers its attempts at a task from a multiple of this. */
  private static final int ATTEMPTS_PER_MASTER = 10_000;

  private static final int MOST_CONSIDERED = 256;

  final Phase phase;
  final List<TaskRecord> all = new ArrayList<>();

  private final Set<TaskRecord> waiting = new LinkedHashSet<>();
  private final Map<String, Set<TaskRecord>> waitingByHost = new HashMap<>();
  private final Set<TaskRecord> running = new LinkedHashSet<>();

  TaskList(boolean isMap, Phase phase, List<Split> splits, int masterAttempt) {
    this.phase = phase;
    for (Split split : splits) {
      all.add(new TaskRecord(isMap, all.size(), split, (masterAttempt - 1) * ATTEMPTS_PER_MASTER));
    }
    // The longest go first, so that none is left to run alone at the end.
    List<TaskRecord> byLength = new ArrayList<>(all);
    byLength.sort(Comparator.comparingLong(task -> -task.split.length()));
    byLength.forEach(task -> move(task, State.WAITING));
  }

  int waiting() {
    return waiting.size();
  }

  /** How many could start now, given workers. */
  int startable() {
    return Math.min(waiting.size(), phase.mostAtOnce() - running.size());
  }

  Set<TaskRecord> running() {
    return running;
  }

  boolean isDone() {
    return waiting.isEmpty() && running.isEmpty();
  }

  /** For each host, how many of the waiting tasks have their input there. */
  Map<String, Integer> waitingByHost() {
    Map<String, Integer> counts = new HashMap<>();
    waitingByHost.forEach((host, tasks) -> counts.put(host, tasks.size()));
    return counts;
  }

  /** Starts an attempt: at a task whose input is on the host, or one that is preferred, or any. */
  TaskRecord start(String host, Predicate<TaskRecord> preferred) {
    Set<TaskRecord> choice = waitingByHost.getOrDefault(host, waiting);
    TaskRecord task =
        choice.stream()
            .limit(MOST_CONSIDERED)
            .filter(preferred)
            .findFirst()
            .orElse(choice.iterator().next());
    if (++task.attempt % ATTEMPTS_PER_MASTER == 0) {
      throw JobException.failure(task + " was interrupted " + ATTEMPTS_PER_MASTER + " times");
    }
    move(task, State.RUNNING);
    return task;
  }

  void move(TaskRecord task, State state) {
    task.state = state;
    task.gathered = false;
    task.progress = 0;
    place(running, task, state == State.RUNNING);
    place(waiting, task, state == State.WAITING);
    for (String host : task.split.hosts()) {
      Set<TaskRecord> near = waitingByHost.computeIfAbsent(host, unused -> new LinkedHashSet<>());
      place(near, task, state == State.WAITING);
      if (near.isEmpty()) {
        waitingByHost.remove(host);
      }
    }
  }

  float progress() {
    float done = all.size() - waiting.size() - running.size();
    for (TaskRecord task : running) {
      done += task.gathered ? 0.5f : task.progress * 0.9f;
    }
    return all.isEmpty() ? 1 : done / all.size();
  }

  private static void place(Set<TaskRecord> set, TaskRecord task, boolean belongs) {
    if (belongs) {
      set.add(task);
    } else {
      set.remove(task);
    }
  }
}
