package dev.heddle.resourcemanager;

import dev.heddle.core.QueueStatus;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.protocol.internal.ResourceJson;
import dev.heddle.spi.policy.QueueSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes the queues as Heddle's flat list, or as the tree of YARN's capacity scheduler. */
final class QueueJson {
  private final ResourceTypes types;
  private final Steering.Queues queues;

  QueueJson(ResourceTypes types, Steering.Queues queues) {
    this.types = types;
    this.queues = queues;
  }

  JsonObject list() {
    return JsonObject.of("policy", queues.policy())
        .put("policyFailure", queues.failure().isEmpty() ? null : queues.failure())
        .put("queues", queues.statuses().stream().map(this::entry).toList());
  }

  /** Of the unlabelled nodes, with percentages of memory. */
  JsonObject tree() {
    Map<String, List<QueueStatus>> children = new HashMap<>();
    for (QueueStatus queue : queues.statuses()) {
      if (queue.label().isEmpty()) {
        String parent = queue.path().substring(0, Math.max(0, queue.path().lastIndexOf('.')));
        children.computeIfAbsent(parent, unused -> new ArrayList<>()).add(queue);
      }
    }
    QueueStatus root = Objects.requireNonNull(children.get("")).get(0);
    JsonObject info = branch(root, root, root.ceiling().get(0), children);
    return JsonObject.of(
        "scheduler",
        JsonObject.of(
            "schedulerInfo", info.put("type", "capacityScheduler").put("policy", queues.policy())));
  }

  private JsonObject entry(QueueStatus queue) {
    QueueSpec spec = queue.spec();
    boolean guaranteed = queue.label().isEmpty() && spec.guaranteedShare().isPresent();
    return JsonObject.of("path", queue.path())
        .put("label", queue.label())
        .put("leaf", spec.isLeaf())
        .put("state", state(queue))
        .put("guaranteedShare", guaranteed ? spec.guaranteedShare().getAsDouble() : null)
        .put("used", resource(queue.used()))
        .put("waiting", resource(queue.waiting()))
        .put("entitlement", resource(queue.entitlement()))
        .put("ceiling", resource(queue.ceiling()))
        .put("applications", queue.applications())
        .put("runningApplications", queue.running())
        .put("maxApplications", limit(spec.maxApplications()))
        .put("maxApplicationsPerUser", limit(spec.maxApplicationsPerUser()))
        .put("maxRunningApplications", limit(spec.maxRunningApplications()))
        .put("preemptable", spec.isPreemptable())
        .put("accessibleLabels", spec.labels().stream().sorted().toList())
        .put("defaultLabel", spec.defaultLabel());
  }

  private JsonObject branch(
      QueueStatus queue,
      QueueStatus parent,
      double total,
      Map<String, List<QueueStatus>> children) {
    double share = share(queue, total);
    JsonObject json =
        JsonObject.of("queueName", queue.spec().name())
            .put("queuePath", queue.path())
            .put("state", state(queue))
            .put("capacity", percent(share, share(parent, total)))
            .put("usedCapacity", percent(queue.used().get(0), share * total))
            .put("maxCapacity", percent(queue.ceiling().get(0), parent.ceiling().get(0)))
            .put("absoluteCapacity", 100 * share)
            .put("absoluteUsedCapacity", percent(queue.used().get(0), total))
            .put("absoluteMaxCapacity", percent(queue.ceiling().get(0), total))
            .put("numApplications", queue.applications())
            .put("resourcesUsed", resource(queue.used()));
    if (queue.spec().isLeaf()) {
      return json.put("type", "capacitySchedulerLeafQueueInfo")
          .put("numActiveApplications", queue.running())
          .put("numPendingApplications", queue.applications() - queue.running());
    }
    return json.put(
        "queues",
        JsonObject.of(
            "queue",
            children.getOrDefault(queue.path(), List.of()).stream()
                .map(child -> branch(child, queue, total, children))
                .toList()));
  }

  private JsonObject resource(List<Long> amounts) {
    return ResourceJson.write(
        types.resource(amounts.stream().mapToLong(Long::longValue).toArray()));
  }

  /** Where the guarantee depends on the cluster's size, its present due stands in. */
  static double share(QueueStatus queue, double total) {
    return queue.path().indexOf('.') < 0
        ? 1
        : queue.spec().guaranteedShare().orElse(percent(queue.entitlement().get(0), total) / 100);
  }

  private static double percent(double part, double whole) {
    return whole > 0 ? 100 * part / whole : 0;
  }

  private static String state(QueueStatus queue) {
    return queue.spec().isStopped() ? "STOPPED" : "RUNNING";
  }

  private static @Nullable Integer limit(int limit) {
    return limit == Integer.MAX_VALUE ? null : limit;
  }
}
