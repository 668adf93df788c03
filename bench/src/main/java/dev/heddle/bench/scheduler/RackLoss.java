package dev.heddle.bench.scheduler;

import java.io.IOException;
import java.util.Map;

/**
 * A backlog in which, ten times a second, a whole rack is lost and the one before it comes back.
 */
final class RackLoss extends SteadyBacklog {
  private static final int LOSSES_A_SECOND = 10;

  private int lostRack = -1;
  private long aborted;

  RackLoss(int nodes, boolean fair) throws IOException {
    super(Workload.hard(nodes), fair, PLAIN_TYPES, Map.of());
  }

  @Override
  void disturb() {
    if (reportsMade % (workload.nodes / LOSSES_A_SECOND) != 0) {
      return;
    }
    // Handles are reused last first, so this gives each node its own again.
    for (int at = Workload.NODES_PER_RACK - 1; lostRack >= 0 && at >= 0; at--) {
      addNode(lostRack * Workload.NODES_PER_RACK + at);
    }
    scheduleAndPush();
    lostRack = dice.below(workload.nodes / Workload.NODES_PER_RACK);
    for (int at = 0; at < Workload.NODES_PER_RACK; at++) {
      int node = lostRack * Workload.NODES_PER_RACK + at;
      scheduler.removeNode(node, "Its rack was lost");
      present[node] = false;
      for (; tasks.count(node) > 0; aborted++, ended++) {
        tasks.remove(node, 0);
      }
    }
  }

  @Override
  void checkHardship(double fill) {
    super.checkHardship(fill);
    Audit.check(aborted > ended / 10, "many containers were lost with their racks");
  }
}
