package dev.heddle.bench.scheduler;

import static dev.heddle.bench.scheduler.Workload.ASKS;

import dev.heddle.config.Config;
import dev.heddle.config.LoadedPolicy;
import dev.heddle.core.ContainerReports;
import dev.heddle.core.ContainerView;
import dev.heddle.core.NoticeSink;
import dev.heddle.core.Scheduler;
import dev.heddle.core.SchedulerListener;
import dev.heddle.core.Timeouts;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.protocol.internal.ContainerToken;
import dev.heddle.protocol.internal.TokenSigner;
import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.Policy;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * The production core, driven as the ResourceManager drives it: its timers run, and grants and
 * completions are pushed to masters at once.
 */
final class HeddleCluster extends Cluster implements NoticeSink, Wishes.Rows {
  static final long HEARTBEAT_MILLIS = 1_000;
  private static final long EXPIRY_MILLIS = 600_000;
  static final Timeouts TIMEOUTS =
      new Timeouts(
          Timeouts.suspectAfter(HEARTBEAT_MILLIS), EXPIRY_MILLIS, EXPIRY_MILLIS, EXPIRY_MILLIS);
  private static final int ATTEMPT = 1;

  /** A completed container is asked for again half a heartbeat later, on average. */
  private static final double ARRIVAL_DEMAND =
      Workload.ARRIVAL_FILL * (1 + 0.5 * ENDING_PERCENT / 100);

  private final Scheduler scheduler;
  private final boolean signed;
  private final ClusterKeys keys =
      ClusterKeys.of("a secret for the benchmark".getBytes(StandardCharsets.UTF_8));
  private final TokenSigner signer = new TokenSigner(keys);
  private final TokenSigner.Owner[] owners;
  private final byte[][] nodeIds;
  private final byte[] token = new byte[TokenSigner.MAX_LENGTH];
  private final long[] amounts = new long[2];
  private int tokenLength;
  private long tokenSequence;

  // The masters' own state.
  private final int[] wanted;
  private final long[] lastSeen;
  private final String[] hosts;
  private final String[] racks;

  private final ContainerReports reports = new ContainerReports();
  private long reportsMade;
  private long namedGrants;
  private long grantsOnHost;

  // The host and rack rows of the call that is being made, ask after ask.
  private String[] places = new String[64];
  private int[] counts = new int[64];
  private final int[] rowsEnd = new int[ASKS];
  private int rows;

  HeddleCluster(Workload workload, boolean fair, boolean signed) throws IOException {
    super(workload, ARRIVAL_DEMAND);
    this.signed = signed;
    scheduler =
        new Scheduler(
            HardCluster.PLAIN_TYPES, TIMEOUTS, policy(workload, fair), new SchedulerListener() {});
    nodeIds = new byte[workload.nodes][];
    hosts = new String[workload.nodes];
    racks = new String[Workload.rackOf(workload.nodes) + 1];
    Arrays.setAll(hosts, Workload::host);
    Arrays.setAll(racks, rack -> Workload.rack(rack * Workload.NODES_PER_RACK));
    long[] capacity = {Workload.NODE_MB, Workload.NODE_VCORES};
    for (int node = 0; node < workload.nodes; node++) {
      int handle = scheduler.addNode(hosts[node], racks[Workload.rackOf(node)], capacity);
      Audit.check(handle == node, "nodes are numbered in order");
      nodeIds[node] = TokenSigner.encode(new NodeId(Workload.host(node), 8042));
    }
    owners = new TokenSigner.Owner[workload.applications];
    lastSeen = new long[workload.applications];
    wanted = new int[demand.length];
    for (int application = 0; application < workload.applications; application++) {
      scheduler.addApplication(
          application + 1,
          workload.userOf(application),
          workload.leafOf(application).path(),
          0,
          "");
      scheduler.startAttempt(application + 1, ATTEMPT, null);
      var id = new ApplicationId(Workload.CLUSTER_TIMESTAMP, application + 1);
      owners[application] = signer.owner(new AttemptId(id, ATTEMPT), workload.userOf(application));
      ask(application);
    }
  }

  private static Policy policy(Workload workload, boolean fair) throws IOException {
    Config config =
        Config.defaults()
            .with(fair ? QueueSettings.fair(workload) : QueueSettings.capacity(workload));
    return LoadedPolicy.named(fair ? "fair" : "capacity", config).policy();
  }

  @Override
  void fill() {
    scheduleAndPush();
    reportAll();
  }

  @Override
  void report(int node, long[] named, int started, int end) {
    scheduler.advanceTo(reportsMade++ * HEARTBEAT_MILLIS / workload.nodes);
    scheduler.heartbeat(node);
    reports.clear();
    for (int at = 0; at < started; at++) {
      reports.started(node, Tasks.application(named[at]) + 1, ATTEMPT, Tasks.sequence(named[at]));
    }
    for (int at = started; at < end; at++) {
      reports.finished(
          node, Tasks.application(named[at]) + 1, ATTEMPT, Tasks.sequence(named[at]), 0, "");
    }
    scheduler.apply(reports);
    for (int at = 0; at < end; at++) {
      Audit.check(reports.wasKnown(at), "a granted container is known");
    }
    scheduleAndPush();
  }

  @Override
  void heartbeat(int application) {
    ask(application);
    scheduleAndPush();
  }

  private void scheduleAndPush() {
    scheduler.schedule(Long.MAX_VALUE);
    for (int number; (number = scheduler.pollApplicationWithNews()) != Scheduler.NONE; ) {
      scheduler.drainNotices(number, this);
    }
  }

  private void ask(int application) {
    rows = 0;
    for (int priority = 0; priority < ASKS; priority++) {
      int ask = application * ASKS + priority;
      if (Workload.namesHosts(ask)) {
        wishes.add(ask, toAsk[ask]);
        wishes.sendChanges(ask, this);
      }
      rowsEnd[priority] = rows;
    }
    scheduler.acknowledge(application + 1, lastSeen[application]);
    scheduler.expect(places, rows);
    for (int priority = 0, row = 0; priority < ASKS; priority++) {
      int ask = application * ASKS + priority;
      long[] size = workload.size(application, priority);
      for (; row < rowsEnd[priority]; row++) {
        scheduler.request(application + 1, priority, 0, places[row], size, counts[row], true);
      }
      if (toAsk[ask] > 0) {
        wanted[ask] += toAsk[ask];
        toAsk[ask] = 0;
        scheduler.request(
            application + 1, priority, 0, Scheduler.ANYWHERE, size, wanted[ask], true);
      }
    }
  }

  @Override
  public void host(int ask, int node, int count) {
    addRow(hosts[node], count);
  }

  @Override
  public void rack(int ask, int rack, int count) {
    addRow(racks[rack], count);
  }

  private void addRow(String place, int count) {
    if (rows == places.length) {
      places = Arrays.copyOf(places, 2 * rows);
      counts = Arrays.copyOf(counts, 2 * rows);
    }
    places[rows] = place;
    counts[rows++] = count;
  }

  @Override
  public boolean granted(long number, ContainerView container, boolean host, boolean rack) {
    int application = container.application() - 1;
    int ask = application * ASKS + container.priority();
    lastSeen[application] = number;
    Audit.check(--wanted[ask] >= 0, "no grant is extra");
    tasks.add(container.node(), application, container.priority(), container.sequence());
    if (Workload.namesHosts(ask)) {
      namedGrants++;
      grantsOnHost += wishes.meet(ask, container.node(), host, rack) ? 1 : 0;
    }
    if (signed) {
      sign(container);
    }
    return true;
  }

  @Override
  public boolean completed(long number, ContainerView container) {
    int application = container.application() - 1;
    lastSeen[application] = number;
    toAsk[application * ASKS + container.priority()]++;
    return true;
  }

  private void sign(ContainerView container) {
    amounts[Amounts.MEMORY] = container.resource(Amounts.MEMORY);
    amounts[Amounts.VCORES] = container.resource(Amounts.VCORES);
    tokenSequence = container.sequence();
    tokenLength =
        signer.sign(
            owners[container.application() - 1],
            nodeIds[container.node()],
            tokenSequence,
            container.priority(),
            container.requestId(),
            amounts,
            false,
            Workload.CLUSTER_TIMESTAMP + container.startDeadline(),
            token,
            0);
  }

  @Override
  long running() {
    return scheduler.census().containers();
  }

  @Override
  long waiting() {
    long waiting = scheduler.backlog().containers();
    Audit.check(
        workload.pressure == Pressure.BACKLOG || grantsOnHost > namedGrants / 2,
        "most asks get the hosts that they name");
    Audit.check(
        workload.pressure == Pressure.BACKLOG || waiting < running() / 20,
        "asks are granted on arrival, bar the few that user limits hold");
    return waiting;
  }

  @Override
  void verifyToken() {
    ContainerToken verified = ContainerToken.verify(Arrays.copyOf(token, tokenLength), keys);
    Audit.check(verified.containerId().id() == tokenSequence, "a token names its container");
  }

  @Override
  long steps() {
    return scheduler.steps();
  }
}
