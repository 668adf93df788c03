package dev.heddle.bench.scheduler;

import java.util.Set;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.LogAggregationContext;
import org.apache.hadoop.yarn.api.records.NMToken;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.event.Dispatcher;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.api.ContainerType;
import org.apache.hadoop.yarn.server.resourcemanager.RMContextImpl;
import org.apache.hadoop.yarn.server.resourcemanager.ahs.RMApplicationHistoryWriter;
import org.apache.hadoop.yarn.server.resourcemanager.metrics.NoOpSystemMetricPublisher;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.ContainerAllocationExpirer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.AllocationTagsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.MemoryPlacementConstraintManager;
import org.apache.hadoop.yarn.server.resourcemanager.security.NMTokenSecretManagerInRM;
import org.apache.hadoop.yarn.server.resourcemanager.security.RMContainerTokenSecretManager;
import org.jspecify.annotations.Nullable;

/**
 * As little of Hadoop's ResourceManager as its schedulers run in. It has no RPC, state store or
 * state machines for nodes and applications, so the peer is spared all their work.
 */
public final class HadoopContext extends RMContextImpl {
  public HadoopContext(YarnConfiguration conf, ResourceScheduler scheduler, boolean signed) {
    this(
        conf,
        scheduler,
        new Discard(),
        signed ? new RMContainerTokenSecretManager(conf) : new UnsignedContainers(conf),
        signed ? new NMTokenSecretManagerInRM(conf) : new NoNodeTokens(conf));
  }

  private HadoopContext(
      YarnConfiguration conf,
      ResourceScheduler scheduler,
      Dispatcher events,
      RMContainerTokenSecretManager containerTokens,
      NMTokenSecretManagerInRM nodeTokens) {
    super(
        events,
        new ContainerAllocationExpirer(events),
        null,
        null,
        null,
        null,
        containerTokens,
        nodeTokens,
        null,
        scheduler);
    containerTokens.rollMasterKey();
    nodeTokens.rollMasterKey();
    RMNodeLabelsManager labels = new RMNodeLabelsManager();
    labels.init(conf);
    setNodeLabelManager(labels);
    setYarnConfiguration(conf);
    setAllocationTagsManager(new AllocationTagsManager(this));
    setPlacementConstraintManager(new MemoryPlacementConstraintManager());
    setSystemMetricsPublisher(new NoOpSystemMetricPublisher());
    setRMApplicationHistoryWriter(new RMApplicationHistoryWriter());
  }

  /** Records an application with an unmanaged master, for the scheduler to look up. */
  public ApplicationSubmissionContext register(ApplicationAttemptId id, String queue, String user) {
    var submission =
        ApplicationSubmissionContext.newInstance(
            id.getApplicationId(),
            "bench",
            queue,
            Priority.newInstance(0),
            ContainerLaunchContext.newInstance(null, null, null, null, null, null),
            /* isUnmanagedAM= */ true,
            /* cancelTokensWhenComplete= */ true,
            1,
            Resource.newInstance(1024, 1));
    getRMApps().put(id.getApplicationId(), new OneAttempt(this, id, user, submission));
    getNMTokenSecretManager().registerApplicationAttempt(id);
    return submission;
  }

  private static final class OneAttempt extends RMAppImpl {
    private final RMAppAttempt attempt;

    OneAttempt(
        HadoopContext context,
        ApplicationAttemptId id,
        String user,
        ApplicationSubmissionContext submission) {
      super(
          id.getApplicationId(),
          context,
          context.getYarnConfiguration(),
          submission.getApplicationName(),
          user,
          submission.getQueue(),
          submission,
          context.getScheduler(),
          null,
          0,
          "YARN",
          Set.of(),
          null);
      attempt =
          new RMAppAttemptImpl(
              id,
              context,
              context.getScheduler(),
              null,
              submission,
              context.getYarnConfiguration(),
              null,
              this);
    }

    @Override
    public RMAppAttempt getCurrentAppAttempt() {
      return attempt;
    }
  }

  @SuppressWarnings("rawtypes") // As Hadoop declares them.
  private static final class Discard implements Dispatcher {
    @Override
    public EventHandler<Event> getEventHandler() {
      return event -> {};
    }

    @Override
    public void register(Class<? extends Enum> type, EventHandler handler) {}
  }

  private static final class UnsignedContainers extends RMContainerTokenSecretManager {
    private final Token blank = Token.newInstance(new byte[0], "", new byte[0], "");

    UnsignedContainers(YarnConfiguration conf) {
      super(conf);
    }

    @Override
    public Token createContainerToken(
        ContainerId id,
        int version,
        NodeId node,
        String user,
        Resource size,
        Priority priority,
        long created,
        LogAggregationContext logs,
        String label,
        ContainerType type,
        ExecutionType execution,
        long requestId,
        Set<String> tags) {
      return blank;
    }
  }

  private static final class NoNodeTokens extends NMTokenSecretManagerInRM {
    NoNodeTokens(YarnConfiguration conf) {
      super(conf);
    }

    @Override
    public @Nullable NMToken createAndGetNMToken(
        String user, ApplicationAttemptId attempt, Container container) {
      return null;
    }
  }
}
