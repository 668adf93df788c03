package dev.heddle.bench.scheduler;

import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Plays every node and ApplicationMaster against one scheduler, on one thread. Nodes report in
 * turn: each starts what it was granted and completes a random sixth of its containers. Masters
 * have a heartbeat as often as nodes do, in which they ask again for whatever has completed.
 */
abstract class Cluster implements AutoCloseable {
  /** The part of a node's containers that complete in each of its reports. */
  static final int ENDING_PERCENT = 16;

  final Workload workload;
  final Tasks tasks;

  /** By application and priority. */
  final int[] demand;

  /** Completions that their masters have yet to ask again for, by application and priority. */
  final int[] toAsk;

  final Wishes wishes;

  private final Dice dice = new Dice(1);
  private final int[] nodeOrder;
  private final int[] masterOrder;
  private final long[] named = new long[2 * Workload.NODE_VCORES];
  private int turn;
  private int masterTurn;
  private int masterCredit;
  private long target;

  Cluster(Workload workload, double arrivalDemand) {
    this.workload = workload;
    tasks = new Tasks(workload.nodes);
    nodeOrder = shuffled(workload.nodes);
    masterOrder = shuffled(workload.applications);
    demand = new int[workload.applications * Workload.ASKS];
    double[] owed = new double[workload.leaves.size() * Workload.ASKS];
    for (int ask = 0; ask < demand.length; ask++) {
      // Rounding errors carry over to the queue's next application.
      int account = ask % owed.length;
      owed[account] += workload.demand(ask / Workload.ASKS, arrivalDemand);
      demand[ask] = (int) Math.round(owed[account]);
      owed[account] -= demand[ask];
    }
    toAsk = demand.clone();
    wishes = new Wishes(workload.nodes, demand);
  }

  static int[] shuffled(int count) {
    List<Integer> order = IntStream.range(0, count).boxed().collect(Collectors.toList());
    Collections.shuffle(order, new Random(count));
    return order.stream().mapToInt(Integer::intValue).toArray();
  }

  /** Has every node report once, with nothing completing. */
  final void reportAll() {
    for (int node : nodeOrder) {
      int started = tasks.startAll(node, named);
      report(node, named, started, started);
      dueHeartbeats();
    }
  }

  /** Runs until this many more containers have been through their whole life. */
  final void allocate(int count) {
    target += count;
    for (int fruitless = 0; tasks.removed() < target; fruitless++) {
      Audit.check(fruitless <= nodeOrder.length, "containers keep being granted");
      int node = nodeOrder[turn];
      turn = turn + 1 == nodeOrder.length ? 0 : turn + 1;
      int started = tasks.startAll(node, named);
      int end = started + (tasks.count(node) * ENDING_PERCENT + dice.below(100)) / 100;
      for (int index = started; index < end; index++, fruitless = 0) {
        named[index] = tasks.remove(node, dice.below(tasks.count(node)));
      }
      tasks.fetch(nodeOrder[turn]);
      report(node, named, started, end);
      dueHeartbeats();
    }
  }

  /** Brings {@link #tasks} up to date with grants that masters have yet to fetch. */
  void fetchGrants() {}

  private void dueHeartbeats() {
    for (masterCredit += masterOrder.length;
        masterCredit >= nodeOrder.length;
        masterCredit -= nodeOrder.length) {
      heartbeat(masterOrder[masterTurn]);
      masterTurn = masterTurn + 1 == masterOrder.length ? 0 : masterTurn + 1;
    }
  }

  /** Brings the cluster to its steady load. */
  abstract void fill();

  /**
   * A node says that the first of these tasks have started, and that the rest, up to {@code end},
   * have completed. The scheduler then acts on that.
   */
  abstract void report(int node, long[] named, int started, int end);

  /** A master sends its asks, and fetches its grants if they are not pushed. */
  abstract void heartbeat(int application);

  /** The containers that run, by the scheduler's own books. */
  abstract long running();

  /** The containers still wanted, by the scheduler's books or the masters'. */
  abstract long waiting();

  /** Checks the last token signed. */
  abstract void verifyToken();

  /** Index steps so far, where the scheduler counts them. */
  long steps() {
    return 0;
  }

  @Override
  public void close() {}
}
