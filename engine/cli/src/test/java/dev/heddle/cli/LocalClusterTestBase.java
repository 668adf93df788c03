package dev.heddle.cli;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test a cluster in this process, which it has yet to start. */
abstract class LocalClusterTestBase extends SandboxTestBase {
  static final String CAPACITY = "yarn.scheduler.capacity.";

  LocalCluster cluster;

  static String[] twoQueues(String... more) {
    List<String> settings =
        new ArrayList<>(
            List.of(
                CAPACITY + "root.queues=a,b",
                CAPACITY + "root.a.capacity=50",
                CAPACITY + "root.b.capacity=50",
                CAPACITY + "root.a.user-limit-factor=2",
                CAPACITY + "root.b.user-limit-factor=2",
                CAPACITY + "maximum-am-resource-percent=1"));
    settings.addAll(List.of(more));
    return settings.toArray(String[]::new);
  }

  @BeforeEach
  final void prepareCluster() throws IOException {
    cluster = new LocalCluster(box);
  }

  @AfterEach
  final void stopCluster() {
    cluster.close();
  }
}
