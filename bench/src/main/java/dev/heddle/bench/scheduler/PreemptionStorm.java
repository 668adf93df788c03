package dev.heddle.bench.scheduler;

import static dev.heddle.bench.scheduler.Workload.ASKS;

import dev.heddle.core.ContainerView;
import dev.heddle.core.StopReason;
import dev.heddle.spi.policy.Amounts;
import java.io.IOException;
import java.util.Map;

/**
 * Nothing completes by itself. Half of the queues hold the whole cluster, and the other half
 * preempt them. Once they have taken a third of it, the first half give up the rest, and then come
 * back to preempt in their turn.
 */
final class PreemptionStorm extends SteadyBacklog {
  private static final Map<String, String> SETTINGS =
      Map.of(
          "yarn.resourcemanager.scheduler.monitor.enable", "true",
          "yarn.scheduler.fair.preemption", "true");

  /** Enough for half of the applications to fill the cluster, whatever their queues' shares. */
  private static final int STORM_DEMAND = 4 * DEMAND;

  /** Which half holds the cluster: 0 or 1. */
  private int holders;

  private long preempted;

  // What has been preempted in this storm, in nodes' worth.
  private double memoryTaken;
  private double vcoresTaken;

  PreemptionStorm(int nodes, boolean fair) throws IOException {
    super(Workload.preempting(nodes), fair, PLAIN_TYPES, SETTINGS);
    demand(0, STORM_DEMAND);
    demand(1, 0);
  }

  @Override
  void fill() {
    super.fill();
    startStorm();
  }

  @Override
  int endingPercent() {
    return 0;
  }

  @Override
  void disturb() {
    if (Math.max(memoryTaken, vcoresTaken) < workload.nodes / 3.0) {
      return;
    }
    demand(holders, 0);
    for (int application = 0; application < workload.applications; application++) {
      if (halfOf(application) == holders) {
        heartbeat(application);
      }
    }
    for (int node = 0; node < workload.nodes; node++) {
      for (int index = 0; index < tasks.count(node); index++) {
        long task = tasks.get(node, index);
        if (halfOf(Tasks.application(task) - 1) == holders) {
          scheduler.release(Tasks.application(task), ATTEMPT, Tasks.sequence(task));
        }
      }
    }
    scheduleAndPush();
    holders = 1 - holders;
    startStorm();
  }

  @Override
  public boolean stop(ContainerView container, StopReason reason) {
    if (reason == StopReason.PREEMPTED) {
      preempted++;
      memoryTaken += (double) container.resource(Amounts.MEMORY) / Workload.NODE_MB;
      vcoresTaken += (double) container.resource(Amounts.VCORES) / Workload.NODE_VCORES;
    }
    return super.stop(container, reason);
  }

  @Override
  void checkHardship(double fill) {
    Audit.check(preempted > ended / 4, "many containers were preempted");
    checkAsks();
  }

  private void startStorm() {
    memoryTaken = 0;
    vcoresTaken = 0;
    demand(1 - holders, STORM_DEMAND);
  }

  /** Has a half's masters ask, at their next heartbeat, for this many of each size. */
  private void demand(int half, int count) {
    for (int ask = 0; ask < toAsk.length; ask++) {
      if (halfOf(ask / ASKS) == half) {
        toAsk[ask] = count - wanted[ask];
      }
    }
  }

  /** Neighbouring leaves are in different halves. */
  private int halfOf(int application) {
    return (application + application % workload.leaves.size() / 10) % 2;
  }
}
