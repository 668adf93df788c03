package dev.heddle.resourcemanager;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.heddle.protocol.ContainerId;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.Test;

class SteadyStateTest extends ClusterTestBase {
  private static final int BATCH = 500;
  private static final int ROUNDS = 100;

  @Test
  void theSchedulersThreadMakesNextToNoGarbage() {
    start();
    FakeNode node = cluster.addNode(BATCH * 1024L);
    FakeMaster master = cluster.runUnmanaged();
    churn(master, node);
    long before = bytesAllocatedByScheduler();
    churn(master, node);
    double each = (bytesAllocatedByScheduler() - before) / (double) (BATCH * ROUNDS);
    // The smallest object takes 16 bytes.
    assertThat(each).isLessThan(8);
  }

  private static void churn(FakeMaster master, FakeNode node) {
    for (int round = 0; round < ROUNDS; round++) {
      master.allocate(FakeMaster.anywhere(BATCH));
      for (int i = 0; i < BATCH; i++) {
        ContainerId container = Inbox.read(master.nextGrant().containerId());
        node.started(container);
        node.finished(container, 0, "");
      }
      for (int i = 0; i < BATCH; i++) {
        master.nextCompletion();
      }
    }
  }

  private long bytesAllocatedByScheduler() {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    return cluster.ledger.onSchedulerThread(threads::getCurrentThreadAllocatedBytes).join();
  }
}
