package dev.heddle.simulator;

import java.util.List;

/**
 * One application of a trace. Its queue, user, group and label are empty if the trace has none.
 *
 * @param tasks at least one
 */
record Job(
    String name,
    long arrivalMillis,
    String queue,
    String user,
    String group,
    String label,
    List<Tasks> tasks) {

  static Job anonymous(String name, long arrivalMillis, List<Tasks> tasks) {
    return new Job(name, arrivalMillis, "", "", "", "", tasks);
  }

  Job arrivingAt(long millis) {
    return new Job(name, millis, queue, user, group, label, tasks);
  }

  Job of(String newUser) {
    return new Job(name, arrivalMillis, queue, newUser, group, label, tasks);
  }

  Job with(List<Tasks> newTasks) {
    return new Job(name, arrivalMillis, queue, user, group, label, newTasks);
  }

  long containers() {
    return tasks.stream().mapToLong(Tasks::count).sum();
  }
}
