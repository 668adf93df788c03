package dev.heddle.bench.scheduler;

import java.io.IOException;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Hadoop's schedulers tuned for throughput, with every default that throttles them lifted. */
final class HadoopSettings {
  private static final String CAPACITY = QueueSettings.CAPACITY;
  private static final String FAIR = "yarn.scheduler.fair.";

  private HadoopSettings() {}

  static YarnConfiguration capacity(int grantsPerReport) {
    YarnConfiguration conf = common();
    QueueSettings.capacityGlobals().forEach(conf::set);
    conf.setBoolean(CAPACITY + "schedule-asynchronously.enable", false);
    conf.setInt(CAPACITY + "per-node-heartbeat.maximum-container-assignments", grantsPerReport);
    conf.setInt(CAPACITY + "per-node-heartbeat.maximum-offswitch-assignments", grantsPerReport);
    // Adding a node visits every queue, so the real tree comes after the nodes.
    conf.set(CAPACITY + "root.queues", "default");
    conf.setInt(CAPACITY + "root.default.capacity", 100);
    conf.set(CAPACITY + "root.default.state", "STOPPED");
    return conf;
  }

  static YarnConfiguration fair(Workload workload, int grantsPerReport) throws IOException {
    YarnConfiguration conf = common();
    QueueSettings.fair(workload).forEach(conf::set);
    conf.setBoolean(FAIR + "assignmultiple", true);
    conf.setBoolean(FAIR + "dynamic.max.assign", false);
    conf.setInt(FAIR + "max.assign", grantsPerReport);
    return conf;
  }

  private static YarnConfiguration common() {
    YarnConfiguration conf = new YarnConfiguration();
    conf.setInt(YarnConfiguration.RM_SCHEDULER_MAXIMUM_ALLOCATION_MB, Workload.NODE_MB);
    conf.setInt(YarnConfiguration.RM_SCHEDULER_MAXIMUM_ALLOCATION_VCORES, Workload.NODE_VCORES);
    conf.setBoolean(YarnConfiguration.APPLICATION_HISTORY_SAVE_NON_AM_CONTAINER_META_INFO, false);
    // The harness reports less often than once a second, which must not make nodes look silent.
    conf.setLong(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 600_000);
    return conf;
  }
}
