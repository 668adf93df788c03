package dev.heddle.bench.scheduler;

import dev.heddle.bench.scheduler.Workload.Queue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** A workload's queues as settings. Heddle and Hadoop read the same ones. */
final class QueueSettings {
  static final String CAPACITY = "yarn.scheduler.capacity.";

  private QueueSettings() {}

  /** What the capacity scheduler must know before its queues. */
  static Map<String, String> capacityGlobals() {
    return Map.of(
        CAPACITY + "resource-calculator",
        "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
        CAPACITY + "maximum-applications",
        "1000000000",
        CAPACITY + "maximum-am-resource-percent",
        "1",
        // Waiting for locality would only lower Hadoop's rate.
        CAPACITY + "node-locality-delay",
        "0",
        CAPACITY + "rack-locality-additional-delay",
        "0");
  }

  static Map<String, String> capacity(Workload workload) {
    Map<String, String> settings = new LinkedHashMap<>(capacityGlobals());
    describe(workload, workload.root, settings);
    return settings;
  }

  static Map<String, String> fair(Workload workload) throws IOException {
    StringBuilder xml = new StringBuilder("<allocations>");
    xml.append("<defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>");
    xml.append("<queueMaxAMShareDefault>-1</queueMaxAMShareDefault>");
    xml.append("<userMaxAppsDefault>%d</userMaxAppsDefault>".formatted(workload.applications));
    if (workload.preempts) {
      xml.append("<defaultFairSharePreemptionTimeout>3</defaultFairSharePreemptionTimeout>");
      xml.append("<defaultFairSharePreemptionThreshold>1</defaultFairSharePreemptionThreshold>");
    }
    describe(workload, workload.root, xml);
    Path file = Files.createTempFile("fair-scheduler", ".xml");
    file.toFile().deleteOnExit();
    Files.writeString(file, xml.append("</allocations>"));
    return Map.of("yarn.scheduler.fair.allocation.file", file.toString());
  }

  private static void describe(Workload workload, Queue queue, Map<String, String> settings) {
    String prefix = CAPACITY + queue.path();
    if (queue.children().isEmpty()) {
      settings.put(prefix + ".ordering-policy", "fair");
      // Each of a leaf's two users is held to half of what both have.
      settings.put(prefix + ".minimum-user-limit-percent", "50");
      settings.put(prefix + ".user-limit-factor", workload.preempts ? "-1" : "2");
      return;
    }
    settings.put(
        prefix + ".queues",
        queue.children().stream().map(Queue::name).collect(Collectors.joining(",")));
    for (Queue child : queue.children()) {
      settings.put(CAPACITY + child.path() + ".capacity", String.valueOf(child.percent()));
      settings.put(
          CAPACITY + child.path() + ".maximum-capacity",
          String.valueOf((float) (100 * child.maximum() / queue.maximum())));
      describe(workload, child, settings);
    }
  }

  private static void describe(Workload workload, Queue queue, StringBuilder xml) {
    xml.append("<queue name='%s'><weight>%d</weight>".formatted(queue.name(), queue.percent()));
    xml.append("<schedulingPolicy>drf</schedulingPolicy>");
    if (queue.maximum() < 1) {
      double nodes = queue.maximum() * workload.nodes;
      xml.append(
          "<maxResources>%d mb, %d vcores</maxResources>"
              .formatted(
                  Math.round(nodes * Workload.NODE_MB), Math.round(nodes * Workload.NODE_VCORES)));
    }
    queue.children().forEach(child -> describe(workload, child, xml));
    xml.append("</queue>");
  }
}
