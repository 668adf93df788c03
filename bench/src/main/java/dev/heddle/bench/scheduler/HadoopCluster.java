package dev.heddle.bench.scheduler;

import static dev.heddle.bench.scheduler.Workload.ASKS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.net.NodeBase;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.placement.ApplicationPlacementContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.AllocationExpirationInfo;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.UpdatedContainerInfo;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractYarnScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.apache.hadoop.yarn.server.utils.BuilderUtils;
import org.jspecify.annotations.Nullable;

/** One of Hadoop's schedulers. One {@code allocate} call carries many asks and grants. */
final class HadoopCluster extends Cluster implements Wishes.Rows {
  /**
   * Hadoop grants only when a node reports, and a report that finds no ask is its dearest
   * operation. So in the 90% state it has a small backlog, and a cap on grants per report holds the
   * fill.
   */
  private static final double ARRIVAL_DEMAND = 1.1;

  private static final int ARRIVAL_GRANTS_PER_REPORT = 4;

  /** Enough to keep nodes full. At five, the fair scheduler sinks below 90%. */
  private static final int BACKLOG_GRANTS_PER_REPORT = 8;

  private static final class Fair extends FairScheduler {
    void capGrantsPerReport(int cap) {
      maxAssign = cap;
    }
  }

  private static final class Node extends RMNodeImpl {
    List<UpdatedContainerInfo> report = List.of();

    Node(HadoopContext context, String host, String rack) {
      super(
          NodeId.newInstance(host, 8041),
          context,
          host,
          8041,
          8042,
          new NodeBase(host, rack),
          Resource.newInstance(Workload.NODE_MB, Workload.NODE_VCORES),
          "");
    }

    @Override
    public NodeState getState() {
      return NodeState.RUNNING;
    }

    @Override
    public List<UpdatedContainerInfo> pullContainerUpdates() {
      return report;
    }
  }

  private final AbstractYarnScheduler<?, ?> scheduler;
  private final HadoopContext context;
  private final List<Node> nodes = new ArrayList<>();
  private final Map<NodeId, Integer> nodeIndexes = new HashMap<>();
  private final List<ApplicationAttemptId> attempts = new ArrayList<>();
  private final List<SchedulerRequestKey> keys = new ArrayList<>();
  private final ContainerUpdates noUpdates = new ContainerUpdates();

  /** By ask: demand that is left out until the cluster has filled. */
  private final int[] deferred;

  private List<ResourceRequest> requests = new ArrayList<>();
  private @Nullable Container lastGrant;

  HadoopCluster(Workload workload, boolean fair, boolean signed) throws IOException {
    super(workload, ARRIVAL_DEMAND);
    int grantsPerReport =
        workload.pressure == Pressure.ARRIVAL
            ? ARRIVAL_GRANTS_PER_REPORT
            : BACKLOG_GRANTS_PER_REPORT;
    YarnConfiguration conf =
        fair
            ? HadoopSettings.fair(workload, grantsPerReport)
            : HadoopSettings.capacity(grantsPerReport);
    scheduler = fair ? new Fair() : new CapacityScheduler();
    context = new HadoopContext(conf, scheduler, signed);
    scheduler.setRMContext(context);
    if (scheduler instanceof CapacityScheduler capacity) {
      capacity.setConf(conf);
    }
    scheduler.init(conf);
    scheduler.start();
    for (int index = 0; index < workload.nodes; index++) {
      addNode(index);
    }
    if (!fair) {
      QueueSettings.capacity(workload).forEach(conf::set);
      scheduler.reinitialize(conf, context);
    }
    for (int priority = 0; priority < ASKS; priority++) {
      keys.add(SchedulerRequestKey.create(request(0, priority, ResourceRequest.ANY, 1)));
    }
    // While the cluster fills, no queue asks past its limit: the fair scheduler would look at all
    // of that queue's asks for every grant, and take minutes.
    deferred = new int[demand.length];
    double owed = 0;
    for (int leaf = 0; leaf < workload.leaves.size(); leaf++) {
      for (int app = leaf; app < workload.applications; app += workload.leaves.size()) {
        for (int ask = app * ASKS; ask < (app + 1) * ASKS; ask++) {
          owed += demand[ask] * (1 - workload.partUnderLimits(app));
          deferred[ask] = workload.partUnderLimits(app) == 1 ? 0 : (int) owed;
          owed -= deferred[ask];
          toAsk[ask] -= deferred[ask];
        }
      }
    }
    for (int application = 0; application < workload.applications; application++) {
      addApplication(application, fair);
    }
    scheduler.update();
  }

  private void addNode(int index) {
    Node node = new Node(context, Workload.host(index), Workload.rack(index));
    nodes.add(node);
    nodeIndexes.put(node.getNodeID(), index);
    context.getRMNodes().put(node.getNodeID(), node);
    scheduler.handle(new NodeAddedSchedulerEvent(node));
  }

  private void addApplication(int application, boolean fair) {
    var id = ApplicationId.newInstance(Workload.CLUSTER_TIMESTAMP, application + 1);
    var attempt = ApplicationAttemptId.newInstance(id, 1);
    String queue = workload.leafOf(application).path();
    String user = workload.userOf(application);
    scheduler.handle(
        new AppAddedSchedulerEvent(
            user,
            context.register(attempt, queue, user),
            false,
            Priority.newInstance(0),
            fair ? new ApplicationPlacementContext(queue) : null));
    Audit.check(scheduler.getSchedulerApplications().containsKey(id), "applications are accepted");
    scheduler.handle(new AppAttemptAddedSchedulerEvent(attempt, false));
    attempts.add(attempt);
    heartbeat(application);
  }

  @Override
  void fill() {
    if (workload.pressure == Pressure.ARRIVAL) {
      for (int round = 0; round < 100 / ENDING_PERCENT; round++) {
        reportAll();
      }
    } else if (scheduler instanceof Fair fair) {
      // One grant at a time, since each report that ends in vain would cost it milliseconds.
      fair.capGrantsPerReport(1);
      nodes.forEach(this::fillUp);
      fair.capGrantsPerReport(BACKLOG_GRANTS_PER_REPORT);
    } else {
      nodes.forEach(this::fillUp);
    }
    Arrays.setAll(toAsk, ask -> toAsk[ask] + deferred[ask]);
    fetchGrants();
    scheduler.update();
  }

  private void fillUp(Node node) {
    var books = scheduler.getSchedulerNode(node.getNodeID());
    int before;
    do {
      before = books.getNumContainers();
      scheduler.handle(new NodeUpdateSchedulerEvent(node));
    } while (books.getNumContainers() > before
        && books.getUnallocatedResource().getVirtualCores() > 0
        && books.getUnallocatedResource().getMemorySize() > 0);
  }

  @Override
  void fetchGrants() {
    for (int application = 0; application < attempts.size(); application++) {
      heartbeat(application);
    }
  }

  @Override
  void report(int index, long[] named, int started, int end) {
    List<ContainerStatus> launched = new ArrayList<>();
    List<ContainerStatus> finished = new ArrayList<>();
    for (int at = 0; at < started; at++) {
      ContainerId id = idOf(named[at]);
      launched.add(ContainerStatus.newInstance(id, ContainerState.RUNNING, "", 0));
      // The node's state machine would do this.
      context.getContainerAllocationExpirer().unregister(new AllocationExpirationInfo(id));
    }
    for (int at = started; at < end; at++) {
      finished.add(ContainerStatus.newInstance(idOf(named[at]), ContainerState.COMPLETE, "", 0));
      toAsk[Tasks.application(named[at]) * ASKS + Tasks.priority(named[at])]++;
    }
    Node node = nodes.get(index);
    node.report = List.of(new UpdatedContainerInfo(launched, finished, List.of()));
    scheduler.handle(new NodeUpdateSchedulerEvent(node));
    node.report = List.of();
  }

  @Override
  void heartbeat(int application) {
    ApplicationAttemptId attempt = attempts.get(application);
    requests = new ArrayList<>();
    for (int priority = 0; priority < ASKS; priority++) {
      int ask = application * ASKS + priority;
      int more = toAsk[ask];
      if (more > 0) {
        // Counts are absolute. Reading the scheduler's own spares it the extras of a real master.
        int count = outstanding(attempt, priority) + more;
        requests.add(request(application, priority, ResourceRequest.ANY, count));
        toAsk[ask] = 0;
      }
      if (Workload.namesHosts(ask)) {
        wishes.add(ask, more);
        wishes.sendChanges(ask, this);
      }
    }
    var answer = scheduler.allocate(attempt, requests, null, List.of(), null, null, noUpdates);
    for (Container container : answer.getContainers()) {
      int node = Objects.requireNonNull(nodeIndexes.get(container.getNodeId()));
      int priority = container.getPriority().getPriority();
      tasks.add(node, application, priority, container.getId().getContainerId());
      lastGrant = container;
      int ask = application * ASKS + priority;
      if (Workload.namesHosts(ask)) {
        wishes.meet(ask, node, true, true);
      }
    }
  }

  @Override
  public void host(int ask, int node, int count) {
    requests.add(request(ask / ASKS, ask % ASKS, nodes.get(node).getHostName(), count));
  }

  @Override
  public void rack(int ask, int rack, int count) {
    String name = nodes.get(rack * Workload.NODES_PER_RACK).getRackName();
    requests.add(request(ask / ASKS, ask % ASKS, name, count));
  }

  private int outstanding(ApplicationAttemptId attempt, int priority) {
    return scheduler.getApplicationAttempt(attempt).getOutstandingAsksCount(keys.get(priority));
  }

  private ResourceRequest request(int application, int priority, String place, int count) {
    long[] size = workload.size(application, priority);
    return ResourceRequest.newInstance(
        Priority.newInstance(priority), place, Resource.newInstance(size[0], (int) size[1]), count);
  }

  private ContainerId idOf(long task) {
    return ContainerId.newContainerId(attempts.get(Tasks.application(task)), Tasks.sequence(task));
  }

  @Override
  long running() {
    return scheduler.getRootQueueMetrics().getAllocatedContainers();
  }

  @Override
  long waiting() {
    return scheduler.getRootQueueMetrics().getPendingContainers();
  }

  @Override
  void verifyToken() {
    Container container = Objects.requireNonNull(lastGrant);
    try {
      var identifier = BuilderUtils.newContainerTokenIdentifier(container.getContainerToken());
      byte[] password = context.getContainerTokenSecretManager().retrievePassword(identifier);
      Audit.check(
          identifier.getContainerID().equals(container.getId())
              && ByteBuffer.wrap(password).equals(container.getContainerToken().getPassword()),
          "a token names its container");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    scheduler.stop();
    context.getContainerTokenSecretManager().stop();
    context.getNMTokenSecretManager().stop();
    QueueMetrics.clearQueueMetrics();
    DefaultMetricsSystem.shutdown();
  }
}
