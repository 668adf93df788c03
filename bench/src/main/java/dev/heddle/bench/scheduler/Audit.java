package dev.heddle.bench.scheduler;

import dev.heddle.bench.scheduler.Workload.Queue;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Fails a run whose work was not really done, or whose queues did not get their shares. */
final class Audit {
  private static final double SHARE_TOLERANCE = 0.05;

  /** A small queue's share moves in steps of a container; this allows two of the largest. */
  private static final double VCORES_TOLERANCE = 8;

  /** Between a completion and the next ask, a queue with no backlog falls short of its demand. */
  private static final double LEAST_OF_MODEST_DEMAND = 0.75;

  private final Workload workload;
  private final Map<String, long[]> usedByLeaf = new HashMap<>();
  private final Map<String, long[]> wantedByLeaf = new HashMap<>();
  private final double clusterVcores;

  private Audit(Workload workload) {
    this.workload = workload;
    clusterVcores = (double) workload.nodes * Workload.NODE_VCORES;
  }

  static void check(boolean holds, String rule) {
    if (!holds) {
      throw new IllegalStateException("the audit failed: it is not so that " + rule);
    }
  }

  /** Returns the share of the cluster's cores in use. */
  static double run(Cluster cluster, boolean signed) {
    cluster.fetchGrants();
    if (signed) {
      cluster.verifyToken();
    }
    return new Audit(cluster.workload).examine(cluster);
  }

  private double examine(Cluster cluster) {
    long vcores = 0;
    for (int node = 0; node < workload.nodes; node++) {
      long[] onNode = new long[2];
      for (int index = 0; index < cluster.tasks.count(node); index++) {
        long task = cluster.tasks.get(node, index);
        long[] size = workload.size(Tasks.application(task), Tasks.priority(task));
        add(onNode, size, 1);
        add(account(usedByLeaf, Tasks.application(task)), size, 1);
      }
      check(
          onNode[0] <= Workload.NODE_MB && onNode[1] <= Workload.NODE_VCORES,
          "no node is overcommitted");
      vcores += onNode[1];
    }
    for (int ask = 0; ask < cluster.demand.length; ask++) {
      long[] size = workload.size(ask / Workload.ASKS, ask % Workload.ASKS);
      add(account(wantedByLeaf, ask / Workload.ASKS), size, cluster.demand[ask]);
      if (workload.pressure == Pressure.ARRIVAL) {
        // With no backlog, a queue cannot be given what its masters have yet to ask for again.
        add(account(usedByLeaf, ask / Workload.ASKS), size, cluster.toAsk[ask]);
      }
    }
    long running = cluster.tasks.added() - cluster.tasks.removed();
    check(running == cluster.running(), "the scheduler's books match the harness's");
    check(
        running + cluster.waiting() + Arrays.stream(cluster.toAsk).sum()
            == Arrays.stream(cluster.demand).asLongStream().sum(),
        "no ask is lost or doubled");
    double fill = vcores / clusterVcores;
    if (workload.pressure == Pressure.ARRIVAL) {
      check(Math.abs(fill - Workload.ARRIVAL_FILL) < 0.05, "the fill is 90%, at " + fill);
    } else {
      check(fill > 0.9, "the cluster is full, at " + fill);
    }
    checkShares(workload.root);
    return fill;
  }

  /**
   * Each child must have what sharing out its parent's use by the configured percentages gives it,
   * after those that reach their limit, or want less, have had theirs.
   */
  private void checkShares(Queue parent) {
    List<Queue> children = parent.children();
    double total = children.stream().mapToDouble(child -> share(usedByLeaf, child)).sum();
    double[] most = children.stream().mapToDouble(this::most).toArray();
    double low = 0;
    double high = 1;
    for (int round = 0; round < 60; round++) {
      double level = (low + high) / 2;
      double sum = 0;
      for (int i = 0; i < most.length; i++) {
        sum += Math.min(most[i], level * children.get(i).percent());
      }
      low = sum < total ? level : low;
      high = sum < total ? high : level;
    }
    for (int i = 0; i < most.length; i++) {
      Queue child = children.get(i);
      double due = Math.min(most[i], low * child.percent());
      double got = share(usedByLeaf, child);
      check(
          Math.abs(got - due) <= due * SHARE_TOLERANCE + VCORES_TOLERANCE / clusterVcores,
          "%s has its share: %.5f, not %.5f".formatted(child.path(), due, got));
      checkShares(child);
    }
  }

  private double most(Queue queue) {
    double wanted = share(wantedByLeaf, queue);
    if (workload.pressure == Pressure.BACKLOG && queue.modest()) {
      wanted = Math.max(share(usedByLeaf, queue), wanted * LEAST_OF_MODEST_DEMAND);
    }
    return Math.min(wanted, queue.maximum());
  }

  /** The larger of the queue's shares of memory and of cores. */
  private double share(Map<String, long[]> byLeaf, Queue queue) {
    long[] sum = new long[2];
    byLeaf.forEach((leaf, amounts) -> add(sum, amounts, leaf.startsWith(queue.path()) ? 1 : 0));
    return Math.max((double) sum[0] / Workload.NODE_MB / workload.nodes, sum[1] / clusterVcores);
  }

  private long[] account(Map<String, long[]> byLeaf, int application) {
    return byLeaf.computeIfAbsent(workload.leafOf(application).path(), path -> new long[2]);
  }

  private static void add(long[] sum, long[] size, int times) {
    sum[0] += times * size[0];
    sum[1] += times * size[1];
  }
}
