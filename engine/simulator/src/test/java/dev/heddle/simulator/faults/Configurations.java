package dev.heddle.simulator.faults;

import dev.heddle.config.Config;
import dev.heddle.config.LoadedPolicy;
import dev.heddle.spi.policy.Policy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** The built-in policies, made from settings as an operator would write them. */
final class Configurations {
  static final List<String> LEAVES = List.of("root.a", "root.p.b", "root.p.c");
  private static final String CAPACITY = "yarn.scheduler.capacity.";

  private Configurations() {}

  /** The capacity policy with preemption on, from {@code key=value} lines less their prefix. */
  static Policy capacity(String lines) {
    Map<String, String> settings = new HashMap<>();
    lines.lines().map(line -> line.split("=", 2)).forEach(p -> settings.put(CAPACITY + p[0], p[1]));
    settings.put("yarn.resourcemanager.scheduler.monitor.enable", "true");
    return LoadedPolicy.named("capacity", Config.defaults().with(settings)).policy();
  }

  /** The fair policy with preemption on, from the inside of an allocation file. */
  static Policy fair(Path folder, String allocations) {
    try {
      Path file = folder.resolve("fair-scheduler.xml");
      Files.writeString(file, "<allocations>" + allocations + "</allocations>");
      var settings =
          Map.of(
              "yarn.scheduler.fair.allocation.file", file.toString(),
              "yarn.scheduler.fair.preemption", "true",
              "yarn.scheduler.fair.preemption.cluster-utilization-threshold", "0");
      return LoadedPolicy.named("fair", Config.defaults().with(settings)).policy();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Policy fifo() {
    return LoadedPolicy.named("fifo", Config.defaults()).policy();
  }

  static Policy randomCapacity(Random random, boolean dominant, boolean limitParent) {
    int a = 10 + random.nextInt(70);
    int b = 10 + random.nextInt(80);
    StringBuilder lines = new StringBuilder("root.queues=a,p\nroot.p.queues=b,c\n");
    lines.append("resource-calculator=org.apache.hadoop.yarn.util.resource.");
    lines.append(dominant ? "Dominant" : "Default").append("ResourceCalculator\n");
    lines.append("maximum-am-resource-percent=0." + (1 + random.nextInt(6)) + "\n");
    Map<String, Integer> shares = Map.of("a", a, "p", 100 - a, "p.b", b, "p.c", 100 - b);
    for (String queue : List.of("a", "p", "p.b", "p.c")) {
      int share = shares.get(queue);
      String prefix = "root." + queue + ".";
      lines.append(prefix + "capacity=" + share + "\n");
      for (String label : List.of(FaultRun.EXCLUSIVE_LABEL, FaultRun.SHARED_LABEL)) {
        lines.append(prefix + "accessible-node-labels." + label + ".capacity=" + share + "\n");
        lines.append("root.accessible-node-labels." + label + ".capacity=100\n");
      }
      if (queue.equals("p") ? limitParent : random.nextInt(3) == 0) {
        lines.append(prefix + "maximum-capacity=" + Math.min(100, share + 25) + "\n");
      }
      if (!queue.equals("p")) {
        lines.append(prefix + "user-limit-factor=" + (random.nextInt(3) == 0 ? 1 : 10) + "\n");
        lines.append(prefix + "minimum-user-limit-percent=" + (random.nextBoolean() ? 25 : 100));
        lines.append("\n" + prefix + "ordering-policy=" + (random.nextBoolean() ? "fair" : "fifo"));
        lines.append("\n" + prefix + "max-parallel-apps=" + (2 + random.nextInt(8)) + "\n");
      }
    }
    return capacity(lines.toString());
  }

  static Policy randomFair(Path folder, Random random, boolean dominant, boolean limitParent) {
    String order = dominant ? "drf" : "fair";
    return fair(
        folder,
        """
        <defaultQueueSchedulingPolicy>%s</defaultQueueSchedulingPolicy>
        <defaultFairSharePreemptionTimeout>%d</defaultFairSharePreemptionTimeout>
        <defaultFairSharePreemptionThreshold>%s</defaultFairSharePreemptionThreshold>
        <defaultMinSharePreemptionTimeout>2</defaultMinSharePreemptionTimeout>
        <userMaxAppsDefault>%d</userMaxAppsDefault>
        <queue name="root"><schedulingPolicy>%1$s</schedulingPolicy>
          <queue name="a">%s</queue>
          <queue name="p">%s<queue name="b">%s</queue><queue name="c">%s</queue></queue>
        </queue>
        """
            .formatted(
                order,
                1 + random.nextInt(10),
                random.nextBoolean() ? "0.5" : "1.0",
                2 + random.nextInt(6),
                fairQueue(random, random.nextInt(3) == 0),
                fairQueue(random, limitParent),
                fairQueue(random, random.nextInt(3) == 0),
                fairQueue(random, false)));
  }

  private static String fairQueue(Random random, boolean limited) {
    return "<weight>%d</weight>".formatted(1 + random.nextInt(4))
        + (random.nextInt(3) == 0 ? "<minResources>4096 mb, 2 vcores</minResources>" : "")
        + (limited ? "<maxResources>20480 mb, 12 vcores</maxResources>" : "");
  }
}
