package dev.heddle.bench.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.bench.differential.Scenario.Job;
import dev.heddle.bench.differential.Scenario.Size;
import dev.heddle.bench.scheduler.HadoopContext;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.net.NodeBase;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.placement.ApplicationPlacementContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNodeImpl;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractYarnScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;

/** Hadoop's own scheduler, which grants when a node reports. */
final class HadoopSide implements Side {
  private final AbstractYarnScheduler<?, ?> scheduler;
  private final HadoopContext context;
  private final boolean fair;
  private final List<RMNode> nodes = new ArrayList<>();
  private final Map<Integer, List<ContainerId>> containers = new HashMap<>();

  HadoopSide(Scenario scenario, Path folder) {
    fair = scenario.fair();
    YarnConfiguration conf = new YarnConfiguration();
    conf.addResource(new org.apache.hadoop.fs.Path(folder.resolve("yarn-site.xml").toUri()));
    if (!fair) {
      conf.addResource(new org.apache.hadoop.fs.Path(scenario.queueFile(folder).toUri()));
      // The jobs have no masters, but Hadoop would charge each for one and hold some back.
      conf.setInt("yarn.scheduler.capacity.maximum-am-resource-percent", 1000);
    }
    scheduler = fair ? new FairScheduler() : new CapacityScheduler();
    context = new HadoopContext(conf, scheduler, false);
    scheduler.setRMContext(context);
    if (scheduler instanceof CapacityScheduler capacity) {
      capacity.setConf(conf);
    }
    scheduler.init(conf);
    for (int index = 0; index < scenario.nodes(); index++) {
      addNode("host" + index, scenario.node());
    }
  }

  private void addNode(String host, Size size) {
    NodeId id = NodeId.newInstance(host, 8041);
    RMNode node =
        new RMNodeImpl(id, context, host, 8041, 8042, new NodeBase(host, "/rack"), of(size), "") {
          @Override
          public NodeState getState() {
            return NodeState.RUNNING;
          }
        };
    nodes.add(node);
    context.getRMNodes().put(id, node);
    context.getNodeLabelManager().activateNode(id, of(size));
    scheduler.handle(new NodeAddedSchedulerEvent(node));
  }

  @Override
  public void submit(int number, Job job) {
    ApplicationAttemptId attempt = attempt(number);
    scheduler.handle(
        new AppAddedSchedulerEvent(
            job.user(),
            context.register(attempt, job.queue(), job.user()),
            false,
            Priority.newInstance(0),
            fair ? new ApplicationPlacementContext(job.queue()) : null));
    assertThat(scheduler.getSchedulerApplications()).containsKey(attempt.getApplicationId());
    scheduler.handle(new AppAttemptAddedSchedulerEvent(attempt, false));
    containers.put(number, new ArrayList<>());
  }

  @Override
  public void finish(int number, int count) {
    List<ContainerId> oldest = containers.get(number).subList(0, count);
    List<ContainerId> released = List.copyOf(oldest);
    oldest.clear();
    allocate(number, List.of(), released);
  }

  @Override
  public void ask(int number, Job job, int count) {
    ResourceRequest request =
        ResourceRequest.newInstance(
            Priority.newInstance(1), ResourceRequest.ANY, of(job.size()), count);
    allocate(number, List.of(request), List.of());
  }

  @Override
  public void settle() {
    scheduler.update();
    // A report that only makes or drops a reservation grants nothing, so one quiet round is too
    // few.
    for (int quiet = 0; quiet < 3; ) {
      int before = scheduler.getRootQueueMetrics().getAllocatedContainers();
      nodes.forEach(node -> scheduler.handle(new NodeUpdateSchedulerEvent(node)));
      quiet = scheduler.getRootQueueMetrics().getAllocatedContainers() == before ? quiet + 1 : 0;
    }
    containers.keySet().forEach(number -> allocate(number, List.of(), List.of()));
  }

  @Override
  public int held(int number) {
    return containers.get(number).size();
  }

  @Override
  public void close() {
    scheduler.stop();
    QueueMetrics.clearQueueMetrics();
    DefaultMetricsSystem.shutdown();
  }

  private void allocate(int number, List<ResourceRequest> asks, List<ContainerId> released) {
    scheduler
        .allocate(attempt(number), asks, null, released, null, null, new ContainerUpdates())
        .getContainers()
        .forEach(container -> containers.get(number).add(container.getId()));
  }

  private static ApplicationAttemptId attempt(int number) {
    return ApplicationAttemptId.newInstance(ApplicationId.newInstance(1, number + 1), 1);
  }

  private static Resource of(Size size) {
    return Resource.newInstance(size.memory(), size.vcores());
  }
}
