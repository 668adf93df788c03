package dev.heddle.bench.scheduler;

import dev.heddle.config.Config;
import dev.heddle.config.LoadedPolicy;
import dev.heddle.core.ContainerReports;
import dev.heddle.core.ContainerView;
import dev.heddle.core.NoticeSink;
import dev.heddle.core.OrderSink;
import dev.heddle.core.ResourceType;
import dev.heddle.core.Scheduler;
import dev.heddle.core.SchedulerListener;
import dev.heddle.core.StopReason;
import dev.heddle.spi.policy.Amounts;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The nodes of a {@link Hardship}, whose subclasses play the masters. Nodes report in turn, once in
 * each simulated second, as in {@link Cluster}, and confirm at once an order to stop.
 */
abstract class HardCluster implements NoticeSink, OrderSink, SchedulerListener {
  static final int ATTEMPT = 1;
  static final long[] PLAIN_NODE = {Workload.NODE_MB, Workload.NODE_VCORES};
  static final List<ResourceType> PLAIN_TYPES =
      List.of(
          new ResourceType("memory-mb", 1024, 1024, Workload.NODE_MB),
          new ResourceType("vcores", 1, 1, Workload.NODE_VCORES));

  private static final int MAX_FRUITLESS_ROUNDS = 120;

  final Workload workload;
  final Scheduler scheduler;
  final Tasks tasks;
  final Dice dice = new Dice(3);
  final String[] hosts;
  final String[] racks;

  /** By node: whether it is in the cluster. Its handle is its number. */
  final boolean[] present;

  /** Containers that have been through their whole life. */
  long ended;

  long reportsMade;

  private final ContainerReports reports = new ContainerReports();
  private final long[] named = new long[Workload.NODE_VCORES];
  private final int[] nodeOrder;
  private final int[] masterOrder;
  private final long[] lastSeen;
  private int masterTurn;
  private int masterCredit;
  private long target;

  HardCluster(
      Workload workload, boolean fair, List<ResourceType> types, Map<String, String> settings)
      throws IOException {
    this.workload = workload;
    Config config =
        Config.defaults()
            .with(fair ? QueueSettings.fair(workload) : QueueSettings.capacity(workload))
            .with(settings);
    scheduler =
        new Scheduler(
            types,
            HeddleCluster.TIMEOUTS,
            LoadedPolicy.named(fair ? "fair" : "capacity", config).policy(),
            this);
    tasks = new Tasks(workload.nodes);
    present = new boolean[workload.nodes];
    hosts = new String[workload.nodes];
    racks = new String[Workload.rackOf(workload.nodes - 1) + 1];
    Arrays.setAll(hosts, Workload::host);
    Arrays.setAll(racks, rack -> Workload.rack(rack * Workload.NODES_PER_RACK));
    nodeOrder = Cluster.shuffled(workload.nodes);
    masterOrder = Cluster.shuffled(workload.applications);
    lastSeen = new long[workload.applications];
  }

  /** A master's heartbeat. Its application's number is one more than this. */
  abstract void ask(int application);

  /** Fails unless the workload was as hard as it claims. Takes the share of cores in use. */
  abstract void checkHardship(double fill);

  long[] capacity(int node) {
    return PLAIN_NODE;
  }

  /** The part of a node's tasks that complete in each of its reports. */
  int endingPercent() {
    return Cluster.ENDING_PERCENT;
  }

  /** Comes before each report. */
  void disturb() {}

  /** The numbers of the applications that have not ended. */
  int[] applications() {
    return IntStream.rangeClosed(1, workload.applications).toArray();
  }

  /** The workload's application whose user and queue the one with this number has. */
  int modelOf(int applicationNumber) {
    return applicationNumber - 1;
  }

  /** The containers that are not among {@link #tasks}. */
  int masters() {
    return 0;
  }

  void fill() {
    for (int node = 0; node < workload.nodes; node++) {
      addNode(node);
    }
    submitAll();
    scheduleAndPush();
  }

  void submitAll() {
    for (int application = 0; application < workload.applications; application++) {
      scheduler.addApplication(
          application + 1,
          workload.userOf(application),
          workload.leafOf(application).path(),
          0,
          "");
      scheduler.startAttempt(application + 1, ATTEMPT, null);
      ask(application);
    }
  }

  final void addNode(int node) {
    int handle = scheduler.addNode(hosts[node], racks[Workload.rackOf(node)], capacity(node));
    Audit.check(handle == node, "nodes are numbered in order");
    present[node] = true;
  }

  /** Runs until this many more containers have been through their whole life. */
  final void allocate(int count) {
    target += count;
    long limit = reportsMade + (long) MAX_FRUITLESS_ROUNDS * workload.nodes;
    while (ended < target) {
      Audit.check(reportsMade < limit, "containers keep being granted");
      scheduler.advanceTo(reportsMade * HeddleCluster.HEARTBEAT_MILLIS / workload.nodes);
      disturb();
      int node = nodeOrder[(int) (reportsMade++ % workload.nodes)];
      if (present[node]) {
        report(node);
      }
      scheduleAndPush();
      for (masterCredit += masterOrder.length;
          masterCredit >= workload.nodes;
          masterCredit -= workload.nodes) {
        heartbeat(masterOrder[masterTurn]);
        masterTurn = masterTurn + 1 == masterOrder.length ? 0 : masterTurn + 1;
      }
    }
  }

  void heartbeat(int application) {
    scheduler.acknowledge(application + 1, lastSeen[application]);
    ask(application);
    scheduleAndPush();
  }

  void seen(int applicationNumber, long notice) {
    lastSeen[applicationNumber - 1] = notice;
  }

  void scheduleAndPush() {
    do {
      reports.clear();
      scheduler.schedule(Long.MAX_VALUE);
      for (int number; (number = scheduler.pollApplicationWithNews()) != Scheduler.NONE; ) {
        scheduler.drainNotices(number, this);
      }
      for (int node; (node = scheduler.pollNodeWithOrders()) != Scheduler.NONE; ) {
        scheduler.drainOrders(node, this);
      }
    } while (applyReports());
  }

  @Override
  public boolean granted(long number, ContainerView container, boolean host, boolean rack) {
    seen(container.application(), number);
    tasks.add(container.node(), container.application(), 0, container.sequence());
    return true;
  }

  @Override
  public boolean completed(long number, ContainerView container) {
    seen(container.application(), number);
    return true;
  }

  @Override
  public boolean warned(long number, ContainerView container) {
    seen(container.application(), number);
    return true;
  }

  @Override
  public boolean stop(ContainerView container, StopReason reason) {
    tasks.drop(container.node(), container.application(), container.sequence());
    reports.finished(
        container.node(), container.application(), ATTEMPT, container.sequence(), -1, "");
    ended++;
    return true;
  }

  /** Returns the share of the cluster's cores in use. */
  final double audit() {
    long[][] used = new long[workload.nodes][capacity(0).length];
    Map<String, Long> vcoresByLeaf = new HashMap<>();
    for (int application : applications()) {
      String leaf = workload.leafOf(modelOf(application)).path();
      scheduler.forEachHeld(
          application,
          container -> {
            vcoresByLeaf.merge(leaf, container.resource(Amounts.VCORES), Long::sum);
            for (int type = 0; type < used[container.node()].length; type++) {
              used[container.node()][type] += container.resource(type);
            }
          });
    }
    for (Workload.Queue leaf : workload.leaves) {
      Audit.check(
          vcoresByLeaf.getOrDefault(leaf.path(), 0L)
              <= Math.ceil(leaf.maximum() * workload.nodes * Workload.NODE_VCORES),
          "no queue is past its maximum");
    }
    long running = masters();
    long vcores = 0;
    for (int node = 0; node < workload.nodes; node++) {
      for (int type = 0; type < used[node].length; type++) {
        Audit.check(used[node][type] <= capacity(node)[type], "no node is overcommitted");
      }
      for (int index = 0; index < tasks.count(node); index++, running++) {
        long task = tasks.get(node, index);
        Audit.check(
            scheduler.holds(node, Tasks.application(task), ATTEMPT, Tasks.sequence(task)),
            "the scheduler knows each container");
      }
      vcores += used[node][1];
    }
    Audit.check(
        running == scheduler.census().containers(), "the scheduler's books match the harness's");
    double fill = (double) vcores / workload.nodes / Workload.NODE_VCORES;
    checkHardship(fill);
    return fill;
  }

  private void report(int node) {
    scheduler.heartbeat(node);
    reports.clear();
    for (int at = 0, started = tasks.startAll(node, named); at < started; at++) {
      reports.started(node, Tasks.application(named[at]), ATTEMPT, Tasks.sequence(named[at]));
    }
    for (int left = (tasks.count(node) * endingPercent() + dice.below(100)) / 100;
        left > 0;
        left--, ended++) {
      long task = tasks.remove(node, dice.below(tasks.count(node)));
      reports.finished(node, Tasks.application(task), ATTEMPT, Tasks.sequence(task), 0, "");
    }
    applyReports();
  }

  /** Returns whether there were any. */
  private boolean applyReports() {
    scheduler.apply(reports);
    for (int at = 0; at < reports.size(); at++) {
      Audit.check(reports.wasKnown(at), "a granted container is known");
    }
    return reports.size() > 0;
  }
}
