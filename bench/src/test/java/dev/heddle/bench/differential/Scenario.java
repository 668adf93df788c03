package dev.heddle.bench.differential;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A cluster, its queues and the work that is asked of it.
 *
 * @param dominant whether shares are of the dominant resource, rather than of memory
 * @param queues the whole of {@code fair-scheduler.xml} or {@code capacity-scheduler.xml}
 */
record Scenario(
    boolean fair, boolean dominant, String queues, int nodes, Size node, List<Job> jobs) {
  static final Size LARGEST = new Size(8192, 8);

  private static final String SCHEDULERS =
      "org.apache.hadoop.yarn.server.resourcemanager.scheduler.";

  record Size(long memory, int vcores) {}

  /**
   * An application that always wants this many containers in all.
   *
   * @param late whether it arrives after the others have filled the cluster
   */
  record Job(String queue, String user, Size size, int wanted, boolean late) {}

  /** The fraction of the cluster that an amount is. */
  double share(Size size) {
    double memory = (double) size.memory / node.memory;
    return (dominant ? Math.max(memory, (double) size.vcores / node.vcores) : memory) / nodes;
  }

  /** Writes the configuration folder that both schedulers read. */
  void writeTo(Path folder) throws IOException {
    Map<String, Object> site = new LinkedHashMap<>();
    site.put(
        "yarn.resourcemanager.scheduler.class",
        SCHEDULERS + (fair ? "fair.FairScheduler" : "capacity.CapacityScheduler"));
    site.put("yarn.scheduler.maximum-allocation-mb", LARGEST.memory);
    site.put("yarn.scheduler.maximum-allocation-vcores", LARGEST.vcores);
    // A slow machine must not make Hadoop take a node for silent.
    site.put("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", 600_000);
    if (fair) {
      site.put("yarn.scheduler.fair.allocation.file", queueFile(folder));
    }
    Files.writeString(folder.resolve("yarn-site.xml"), properties(site));
    Files.writeString(queueFile(folder), queues);
  }

  Path queueFile(Path folder) {
    return folder.resolve(fair ? "fair-scheduler.xml" : "capacity-scheduler.xml");
  }

  static String properties(Map<String, ?> settings) {
    StringBuilder xml = new StringBuilder("<configuration>\n");
    settings.forEach(
        (key, value) ->
            xml.append(
                "<property><name>%s</name><value>%s</value></property>\n".formatted(key, value)));
    return xml.append("</configuration>\n").toString();
  }
}
