package dev.heddle.mapreduce.master;

import dev.heddle.mapreduce.io.Split;
import dev.heddle.mapreduce.job.Counters;
import dev.heddle.mapreduce.job.JobException;
import dev.heddle.mapreduce.job.JobSpec;
import dev.heddle.mapreduce.link.Message;
import dev.heddle.mapreduce.link.Node;
import dev.heddle.mapreduce.master.TaskRecord.State;
import dev.heddle.spi.shuffle.ShuffleCoordinator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The state of a job's tasks: which may start, and what follows when one ends or loses its output.
 */
final class Board {
  private static final int MOST_PLUGIN_BYTES = 64 << 10;
  private static final byte[] NO_PLAN = new byte[0];

  final TaskList maps;
  final TaskList reducers;

  private final ShuffleCoordinator coordinator;
  private final @Nullable Staging staging;
  private final Journal journal;
  private final Map<String, Node> nodes = new HashMap<>();

  Board(
      JobSpec job,
      List<Split> splits,
      int masterAttempt,
      ShuffleCoordinator coordinator,
      @Nullable Staging staging,
      Journal journal)
      throws IOException {
    this.coordinator = coordinator;
    this.staging = staging;
    this.journal = journal;
    Split none = new Split(List.of(), List.of());
    maps = new TaskList(true, job.maps(), splits, masterAttempt);
    reducers =
        new TaskList(
            false, job.reduces(), Collections.nCopies(job.work().reducers(), none), masterAttempt);
    if (staging != null) {
      for (Map.Entry<Integer, Counters> part : staging.resume(splits).entrySet()) {
        TaskRecord task = writers().all.get(part.getKey());
        task.counters = part.getValue();
        writers().move(task, State.DONE);
        journal.counters.add("RECOVERED_TASKS", 1);
      }
    }
  }

  boolean isDone() {
    return writers().isDone();
  }

  /** A map whose output was lost runs again only if a reducer has yet to fetch it. */
  boolean mapsWait() {
    return maps.waiting() > 0
        && (reducers.all.isEmpty()
            || reducers.waiting() > 0
            || reducers.running().stream().anyMatch(reducer -> !reducer.gathered));
  }

  int startableMaps() {
    return mapsWait() ? maps.startable() : 0;
  }

  /** No reducer takes room that a map could use. */
  int startableReducers() {
    return mapsWait() ? 0 : reducers.startable();
  }

  TaskRecord start(boolean isMap, Node node) {
    if (nodes.putIfAbsent(node.id(), node) == null) {
      coordinator.nodeJoined(node);
    }
    return isMap
        ? maps.start(node.host(), map -> true)
        : reducers.start(
            node.host(),
            reducer ->
                coordinator
                    .preferredNode(reducer.index)
                    .map(best -> best.id().equals(node.id()))
                    .orElse(true));
  }

  /** What to tell the worker of a task that has just been started. */
  List<Message> instructions(TaskRecord task, Node node) {
    boolean writes = listOf(task) == writers();
    List<Message> messages = new ArrayList<>();
    messages.add(
        new Message.Assignment(
            task.isMap,
            task.index,
            task.attempt,
            maps.all.size(),
            task.split,
            node,
            writes ? NO_PLAN : limited(coordinator.plan(task.index), "plan"),
            writes && staging != null ? staging.workFile(task.index, task.attempt) : ""));
    if (!task.isMap) {
      for (TaskRecord map : maps.all) {
        if (map.output != null) {
          messages.add(map.output);
        }
      }
    }
    return messages;
  }

  /** Returns the output to offer to the running reducers, if the task has one. */
  Optional<Message.Offer> succeeded(TaskRecord task, Node node, Message.Done done)
      throws IOException {
    if (listOf(task) != writers()) {
      task.output =
          new Message.Offer(task.index, task.attempt, node, limited(done.status(), "status"));
      coordinator.mapFinished(task.output);
    } else if (staging != null) {
      staging.commit(task.index, task.attempt, done.counters());
    }
    task.counters = done.counters();
    listOf(task).move(task, State.DONE);
    return Optional.ofNullable(task.output);
  }

  void failed(TaskRecord task, Node node, String cause) {
    String what =
        task
            + (task.isMap && task.split.length() > 0
                ? " (" + task.split.pieces().get(0).file() + ")"
                : "");
    if (++task.failures >= listOf(task).phase.mostAttempts()) {
      String times = task.failures == 1 ? "" : task.failures + " times, last ";
      throw JobException.failure(what + " failed " + times + "on " + node.id() + ": " + cause);
    }
    journal.mishap(
        "FAILED_ATTEMPTS", task + " failed on " + node.id() + ", and runs again: " + cause);
    listOf(task).move(task, State.WAITING);
  }

  /** The task is not to blame, so this does not count against it. */
  void interrupted(TaskRecord task, String cause) {
    journal.mishap("INTERRUPTED_ATTEMPTS", task + " was interrupted, and runs again: " + cause);
    listOf(task).move(task, State.WAITING);
  }

  /** The output that a report is about, unless that has been replaced or given up already. */
  Optional<Message.Offer> outputOf(Message.Lost report) {
    return Optional.ofNullable(maps.all.get(report.map()).output)
        .filter(output -> output.attempt() == report.attempt());
  }

  void outputLost(Message.Offer output, String cause) {
    TaskRecord map = maps.all.get(output.map());
    if (++map.losses >= Math.max(2, maps.phase.mostAttempts())) {
      throw JobException.failure(
          "the output of " + map + " was lost " + map.losses + " times, last: " + cause);
    }
    journal.mishap(
        "LOST_MAP_OUTPUTS", "the output of " + map + " was lost, so it runs again: " + cause);
    map.output = null;
    maps.move(map, State.WAITING);
  }

  void nodeLost(String id, String cause) {
    Node node = nodes.remove(id);
    if (node == null) {
      return;
    }
    coordinator.nodeLost(node);
    for (TaskRecord map : maps.all) {
      if (map.output != null && coordinator.isLostWith(map.output, node)) {
        outputLost(map.output, cause);
      }
    }
  }

  float progress() {
    return reducers.all.isEmpty() ? maps.progress() : (maps.progress() + reducers.progress()) / 2;
  }

  void sumCounters() {
    journal.counters.add("MAPS", maps.all.size());
    journal.counters.add("REDUCERS", reducers.all.size());
    for (TaskList list : List.of(maps, reducers)) {
      for (TaskRecord task : list.all) {
        if (task.counters != null) {
          journal.counters.addAll(task.counters);
        }
      }
    }
  }

  /** The tasks that write the job's output. */
  private TaskList writers() {
    return reducers.all.isEmpty() ? maps : reducers;
  }

  private TaskList listOf(TaskRecord task) {
    return task.isMap ? maps : reducers;
  }

  private static byte[] limited(byte[] bytes, String what) {
    if (bytes.length > MOST_PLUGIN_BYTES) {
      throw JobException.failure(
          "the shuffle's %s for a map has %d bytes, and the limit is %d"
              .formatted(what, bytes.length, MOST_PLUGIN_BYTES));
    }
    return bytes;
  }
}
