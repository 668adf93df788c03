package dev.heddle.bench.scheduler;

import java.util.ArrayList;
import java.util.List;

/** The nodes, queues and demand that every scheduler is given. Shares are of the whole cluster. */
final class Workload {
  static final long CLUSTER_TIMESTAMP = 1_700_000_000_000L;
  static final int NODE_MB = 128 * 1024;
  static final int NODE_VCORES = 48;

  /** Every application has one ask of each size, at priorities 0 to 4. */
  static final int ASKS = 5;

  static final double ARRIVAL_FILL = 0.9;

  static final int NODES_PER_RACK = 40;
  private static final long[][] SIZES = {{1024, 1}, {2048, 1}, {4096, 1}, {6144, 2}, {8192, 4}};
  private static final int DEEP_LEVELS = 16;
  private static final int USERS_PER_LEAF = 2;
  private static final double MEAN_VCORES = 1.8;
  private static final int[] PERCENT = {5, 5, 5, 5, 10, 10, 10, 15, 15, 20};

  /**
   * Under a backlog the last top-level queue wants this share, half its guarantee. The rest is
   * spare, so the limits decide who gets it.
   */
  private static final double MODEST_DEMAND = 0.1;

  /** One capacity running and two waiting. */
  private static final double BACKLOG_DEMAND = 3;

  /** A queue. Every second one may not pass its guarantee. */
  record Queue(
      String name,
      String path,
      int percent,
      double guaranteed,
      double maximum,
      boolean modest,
      List<Queue> children) {}

  final int nodes;
  final int applications;
  final Pressure pressure;
  final Queue root;
  final List<Queue> leaves = new ArrayList<>();

  /** Whether a queue below its share takes containers from those above theirs. */
  boolean preempts;

  Workload(int nodes, int queueDepth, int applications, Pressure pressure) {
    this.nodes = nodes;
    this.applications = applications;
    this.pressure = pressure;
    root = new Queue("root", "root", 100, 1, 1, false, new ArrayList<>());
    grow(root, queueDepth);
  }

  /** The queues and applications of size L, or of a smaller cluster in proportion. */
  static Workload hard(int nodes) {
    return new Workload(nodes, nodes < Scale.L.nodes ? 1 : 2, nodes / 5, Pressure.BACKLOG);
  }

  /** As {@link #hard}, with no queue held at its maximum. */
  static Workload preempting(int nodes) {
    Workload workload =
        new Workload(nodes, nodes < Scale.L.nodes ? 1 : 2, nodes / 5, Pressure.ARRIVAL);
    workload.preempts = true;
    return workload;
  }

  /** A leaf for about every two applications, 16 levels down. */
  static Workload deep(int nodes) {
    Workload workload = new Workload(nodes, 0, nodes / 5, Pressure.BACKLOG);
    workload.leaves.clear();
    workload.fork(workload.root, DEEP_LEVELS, nodes / 10);
    return workload;
  }

  /** Hadoop resolves a node's name when it signs a token, so the names are loopback literals. */
  static String host(int node) {
    return "127.%d.%d.%d".formatted(1 + node / 62_500, node / 250 % 250, 1 + node % 250);
  }

  static String rack(int node) {
    return "/rack" + rackOf(node);
  }

  static int rackOf(int node) {
    return node / NODES_PER_RACK;
  }

  /** A third of the asks name a host, and its rack, for each container that they want. */
  static boolean namesHosts(int ask) {
    return ask % 3 == 0;
  }

  Queue leafOf(int application) {
    return leaves.get(application % leaves.size());
  }

  String userOf(int application) {
    return "user" + application % (USERS_PER_LEAF * leaves.size());
  }

  /** Sizes rotate between a queue's applications, so that none is always served last. */
  long[] size(int application, int priority) {
    return SIZES[(priority + application / leaves.size()) % ASKS];
  }

  /** How many containers of each size an application keeps running or waiting. Not rounded. */
  double demand(int application, double arrivalDemand) {
    Queue leaf = leafOf(application);
    double factor = arrivalDemand;
    if (pressure == Pressure.BACKLOG) {
      factor = leaf.modest ? MODEST_DEMAND / modestGuarantee() : greedyFactor();
    }
    double containers = factor * leaf.guaranteed * nodes * NODE_VCORES / MEAN_VCORES;
    return containers * leaves.size() / applications / ASKS;
  }

  /**
   * The part of an application's demand that its queue's limits will let it have, a little short,
   * or 1 if they do not decide that.
   */
  double partUnderLimits(int application) {
    Queue leaf = leafOf(application);
    boolean held = false;
    for (Queue queue = root; !queue.children.isEmpty(); ) {
      queue =
          queue.children.stream().filter(q -> leaf.path.startsWith(q.path)).findAny().orElseThrow();
      held |= queue.maximum == queue.guaranteed;
    }
    return held && !leaf.modest ? 0.98 / greedyFactor() : 1;
  }

  private double greedyFactor() {
    return (BACKLOG_DEMAND - MODEST_DEMAND) / (1 - modestGuarantee());
  }

  private double modestGuarantee() {
    return root.children.get(PERCENT.length - 1).guaranteed;
  }

  /** Splits 40 to 60 at each level until there are leaves enough, and then has only children. */
  private void fork(Queue parent, int levels, int leavesWanted) {
    if (levels == 0) {
      leaves.add(parent);
      return;
    }
    for (int percent : leavesWanted > 1 ? new int[] {40, 60} : new int[] {100}) {
      String name = "q" + percent;
      Queue child =
          new Queue(
              name,
              parent.path + "." + name,
              percent,
              parent.guaranteed * percent / 100,
              1,
              false,
              new ArrayList<>());
      parent.children.add(child);
      fork(child, levels - 1, (leavesWanted + 1) / 2);
    }
  }

  private void grow(Queue parent, int levels) {
    if (levels == 0) {
      leaves.add(parent);
      return;
    }
    boolean top = parent.path.equals("root");
    for (int i = 0; i < PERCENT.length; i++) {
      String name = (top ? "q" : parent.name) + i;
      double guaranteed = parent.guaranteed * PERCENT[i] / 100;
      boolean limited = pressure == Pressure.BACKLOG && i % 2 == 0;
      Queue child =
          new Queue(
              name,
              parent.path + "." + name,
              PERCENT[i],
              guaranteed,
              limited ? guaranteed : parent.maximum,
              parent.modest || (top && i == PERCENT.length - 1),
              new ArrayList<>());
      parent.children.add(child);
      grow(child, levels - 1);
    }
  }
}
