package dev.heddle.client.run;

import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.ResourceRequest;
import dev.heddle.protocol.internal.Json;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.ResourceJson;
import dev.heddle.protocol.internal.SubmissionJson;

/**
 * One command, to be run a number of times.
 *
 * <p>Task {@code i} asks at priority {@code i + 1}, and the master's own container has priority 0.
 * So tasks start in order, and the ResourceManager's container reports are a record of the job from
 * which the submitter, or a later attempt, can tell how each task fared. The members of a gang
 * share a priority, which counts its rounds; they are granted together, so their consecutive
 * numbers tell them apart.
 *
 * @param retries how often a failed task is run again; above 0, an interrupted one is too
 * @param gang whether the tasks start, and are run again, all together or not at all
 * @param gangTimeoutSeconds how long a gang may wait for room; 0 for no limit
 */
public record Job(
    int tasks,
    int retries,
    Resource size,
    LaunchContext launch,
    boolean gang,
    int gangTimeoutSeconds) {
  public static final int MOST_TASKS = 100_000;

  /** What {@link #taskOf} gives for the master's container. */
  public static final int MASTER = -1;

  private static final int VERSION = 1;

  /** The task that a container other than the master's runs. */
  public int task(ContainerId container, int priority) {
    return gang ? (int) (container.sequence() % tasks) : taskOf(priority);
  }

  /** Unless the job is a gang, the task that a container of this priority runs. */
  public static int taskOf(int priority) {
    return priority - 1;
  }

  ResourceRequest request(int task) {
    return ResourceRequest.of(size, 1).withPriority(task + 1);
  }

  LaunchContext launch(int task) {
    return launch.toBuilder()
        .environment("HEDDLE_TASK_INDEX", Integer.toString(task))
        .environment("HEDDLE_TASK_COUNT", Integer.toString(tasks))
        .build();
  }

  byte[] encode() {
    return Json.bytes(
        JsonObject.of("version", VERSION)
            .put("tasks", tasks)
            .put("retries", retries)
            .put("size", ResourceJson.write(size))
            .put("gang", gang)
            .put("gangTimeoutSeconds", gangTimeoutSeconds)
            .put("launch", SubmissionJson.write(launch)));
  }

  static Job decode(byte[] bytes) {
    JsonObject json = Json.parse(bytes);
    if (json.longValue("version") > VERSION) {
      throw new IllegalArgumentException(
          "the job comes from a newer release of Heddle than this node's");
    }
    return new Job(
        json.intValue("tasks", 1),
        json.intValue("retries", 0),
        ResourceJson.read(json.object("size")),
        SubmissionJson.readLaunch(json.object("launch")),
        json.bool("gang", false),
        json.intValue("gangTimeoutSeconds", 0));
  }
}
