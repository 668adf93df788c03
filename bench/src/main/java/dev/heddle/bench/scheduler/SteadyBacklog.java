package dev.heddle.bench.scheduler;

import static dev.heddle.bench.scheduler.Workload.ASKS;

import dev.heddle.core.ContainerView;
import dev.heddle.core.ResourceType;
import dev.heddle.core.Scheduler;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * Masters with five asks each, who ask again for what completes. In all they want three clusters.
 */
class SteadyBacklog extends HardCluster {
  /** What each ask keeps running or waiting: 15 vcores' worth for each of the cluster's five. */
  static final int DEMAND = 80;

  // By application and priority.
  final int[] toAsk;
  final int[] wanted;

  SteadyBacklog(
      Workload workload, boolean fair, List<ResourceType> types, Map<String, String> settings)
      throws IOException {
    super(workload, fair, types, settings);
    wanted = new int[workload.applications * ASKS];
    toAsk = new int[wanted.length];
    Arrays.fill(toAsk, DEMAND);
  }

  static SteadyBacklog underDeepQueues(int nodes, boolean fair) throws IOException {
    return new SteadyBacklog(Workload.deep(nodes), fair, PLAIN_TYPES, Map.of());
  }

  long[] size(int application, int priority) {
    return workload.size(application, priority);
  }

  @Override
  void ask(int application) {
    for (int priority = 0; priority < ASKS; priority++) {
      int ask = application * ASKS + priority;
      if (toAsk[ask] != 0) {
        wanted[ask] += toAsk[ask];
        toAsk[ask] = 0;
        scheduler.request(
            application + 1,
            priority,
            0,
            Scheduler.ANYWHERE,
            size(application, priority),
            wanted[ask],
            true);
      }
    }
  }

  @Override
  public boolean granted(long number, ContainerView container, boolean host, boolean rack) {
    Audit.check(--wanted[askOf(container)] >= 0, "no grant is extra");
    return super.granted(number, container, host, rack);
  }

  @Override
  public boolean completed(long number, ContainerView container) {
    toAsk[askOf(container)]++;
    return super.completed(number, container);
  }

  @Override
  void checkHardship(double fill) {
    Audit.check(fill > 0.85, "the cluster is full, at " + fill);
    checkAsks();
  }

  final void checkAsks() {
    Audit.check(
        scheduler.backlog().containers() == Arrays.stream(wanted).sum(),
        "no ask is lost or doubled");
  }

  private static int askOf(ContainerView container) {
    return (container.application() - 1) * ASKS + container.priority();
  }
}
