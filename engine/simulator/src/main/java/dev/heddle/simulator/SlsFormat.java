package dev.heddle.simulator;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The job files of Hadoop's Scheduler Load Simulator. */
final class SlsFormat {
  private static final int DEFAULT_PRIORITY = 20;

  private final JobList list = new JobList();
  private final Set<String> unread = new HashSet<>();
  private @Nullable Cluster stated;
  private int position;
  private int empty;
  private boolean unsized;

  private SlsFormat() {}

  static Trace read(JsonFile json) {
    SlsFormat format = new SlsFormat();
    json.forEach(format::readTop);
    List<Job> jobs = format.list.all(json.file());
    List<String> notes = new ArrayList<>();
    notes.add(
        "A job asks for its maps when it starts, and for its reduces when those have ended."
            + (format.unsized ? " Where a container has no size, it is " + Trace.TASK + "." : ""));
    if (format.empty > 0) {
      notes.add("Left out, for lack of tasks: " + Words.count(format.empty, "job") + ".");
    }
    JsonRecord.noteUnread(format.unread, "trace", notes);
    Cluster cluster = format.stated != null ? format.stated : SlsNodes.namedBy(jobs);
    return new Trace(Trace.Format.SLS, jobs, cluster, notes);
  }

  private void readTop(JsonRecord top) {
    if (top.has("num.nodes")) {
      long nodes = top.whole("num.nodes", 1, Node.LIMIT);
      long racks = top.whole("num.racks", 1, Node.LIMIT, 1);
      stated = SlsNodes.counted(nodes, (nodes + racks - 1) / racks);
    } else if (top.has("job.tasks")) {
      readJob(top);
    } else {
      throw top.error(
          top.has("nodes") || top.has("children")
              ? "this is a node list: give it with --nodes"
              : "this is not a job: it needs job.tasks (SLS), mapTasks (Rumen) or workloads (synthetic)");
    }
  }

  private void readJob(JsonRecord top) {
    position++;
    List<Tasks> tasks =
        top.records("job.tasks").stream()
            .map(this::tasks)
            .filter(each -> each.count() > 0)
            .toList();
    String id = top.text("job.id");
    Job job =
        new Job(
            id.isEmpty() ? "job " + position : id,
            top.millis("job.start.ms"),
            top.text("job.queue.name"),
            top.text("job.user"),
            "",
            top.text("job.label.expression"),
            tasks);
    long copies = top.whole("job.count", 0, JobList.MAX_JOBS, 1);
    unread.addAll(top.unread());
    if (tasks.isEmpty()) {
      empty++;
      return;
    }
    for (long copy = 0; copy < copies; copy++) {
      list.add(job, top::error);
    }
  }

  private Tasks tasks(JsonRecord task) {
    String memory = task.spelling("container.memory-mb", "container.memory");
    unsized |= !task.has(memory) || !task.has("container.vcores");
    Size size =
        new Size(
            task.whole(memory, 0, Trace.MAX_AMOUNT, Trace.TASK.memoryMb()),
            task.whole("container.vcores", 0, Trace.MAX_AMOUNT, Trace.TASK.vcores()),
            task.whole("container." + Setup.GPU, 0, Trace.MAX_AMOUNT, 0));
    int priority = (int) task.whole("container.priority", 0, Integer.MAX_VALUE, DEFAULT_PRIORITY);
    Tasks tasks =
        new Tasks(
            task.text("container.type").equalsIgnoreCase("reduce") ? Tasks.REDUCES : Tasks.MAPS,
            new Need(size, priority, List.of(), task.text("container.host"), false),
            (int) task.whole("count", 0, JobList.MAX_CONTAINERS, 1),
            runMillis(task));
    unread.addAll(task.unread());
    return tasks;
  }

  private static long runMillis(JsonRecord task) {
    String duration = task.spelling("container.duration.ms", "duration.ms");
    if (task.has(duration)) {
      return task.millis(duration);
    }
    long run = task.millis("container.end.ms") - task.millis("container.start.ms");
    if (run < 0) {
      throw task.error("container.end.ms", "is before container.start.ms");
    }
    return run;
  }
}
