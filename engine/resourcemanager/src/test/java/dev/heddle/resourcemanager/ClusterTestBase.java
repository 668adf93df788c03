package dev.heddle.resourcemanager;

import dev.heddle.config.ClusterSettings;
import org.junit.jupiter.api.AfterEach;

/** Closes the cluster that a test starts. */
abstract class ClusterTestBase {
  static final String HEARTBEAT = ClusterSettings.NM_HEARTBEAT_INTERVAL.key();

  TestCluster cluster;

  void start(String... settings) {
    cluster = new TestCluster(settings);
  }

  @AfterEach
  void closeCluster() {
    if (cluster != null) {
      cluster.close();
    }
  }
}
