package dev.heddle.hadoop.rm;

import dev.heddle.config.Address;
import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.SecuritySettings;
import dev.heddle.hadoop.Records;
import dev.heddle.hadoop.RpcServer;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.internal.AttemptReport;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.resourcemanager.GatewayAccess;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptReport;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationResourceUsageReport;
import org.apache.hadoop.yarn.api.records.ApplicationTimeout;
import org.apache.hadoop.yarn.api.records.ApplicationTimeoutType;
import org.apache.hadoop.yarn.api.records.ContainerReport;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.api.records.YarnApplicationAttemptState;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.util.Times;
import org.jspecify.annotations.Nullable;

/** Heddle's reports in Hadoop's records. */
final class Reports {
  static final String NOT_AVAILABLE = "N/A";

  private final GatewayAccess manager;
  private final ClusterKeys keys;
  private final String scheme;
  private final String web;

  // Clients poll for reports, and a look at every queue costs the scheduler's time.
  private List<GatewayAccess.Queue> recentQueues = List.of();
  private long queuesReadAt;

  Reports(GatewayAccess manager, Config config, ClusterKeys keys) {
    this.manager = manager;
    this.keys = keys;
    Address bound = manager.httpAddress();
    boolean everywhere = bound.host().equals("0.0.0.0") || bound.host().equals("::");
    String host = everywhere ? config.get(ClusterSettings.RM_HOSTNAME) : bound.host();
    scheme = SecuritySettings.usesTls(config) ? "https://" : "http://";
    web = scheme + new Address(host, bound.port());
  }

  static String proxyPath(dev.heddle.protocol.ApplicationId id) {
    return "/proxy/" + id;
  }

  static NodeId id(dev.heddle.protocol.NodeId node) {
    return NodeId.newInstance(node.host(), node.port());
  }

  /** For the caller of the running call, who gets the tokens of their own unmanaged masters. */
  List<ApplicationReport> applications(List<dev.heddle.protocol.ApplicationReport> applications) {
    boolean anyHolds = applications.stream().anyMatch(each -> each.runningContainers() > 0);
    List<GatewayAccess.Queue> queues = anyHolds ? queuesLately() : List.of();
    double total = queues.isEmpty() ? 0 : queues.get(0).ceiling().memoryMb();
    Map<String, Double> shares = new HashMap<>();
    queues.forEach(queue -> shares.put(queue.path(), queue.share()));
    Set<dev.heddle.protocol.ApplicationReport> open =
        Set.copyOf(manager.viewable(applications, RpcServer.callerName()));
    return applications.stream()
        .map(each -> open.contains(each) ? each : veiled(each))
        .map(each -> application(each, total * shares.getOrDefault(each.queue(), 0.0), total))
        .toList();
  }

  ApplicationAttemptReport attempt(
      AttemptReport attempt, dev.heddle.protocol.ApplicationReport application) {
    boolean current = attempt.id().equals(application.currentAttempt());
    var container = attempt.masterContainer();
    return ApplicationAttemptReport.newInstance(
        Records.hadoop(attempt.id()),
        current ? host(application) : NOT_AVAILABLE,
        current ? application.masterRpcPort() : -1,
        trackingUrl(application),
        current ? originalTrackingUrl(application) : NOT_AVAILABLE,
        attempt.diagnostics(),
        YarnApplicationAttemptState.valueOf(attempt.state().name()),
        container == null ? null : Records.hadoop(container),
        attempt.startTime(),
        attempt.finishTime());
  }

  ContainerReport container(dev.heddle.protocol.internal.ContainerReport container) {
    String node = scheme + container.nodeId();
    boolean complete = container.state() == dev.heddle.protocol.ContainerState.COMPLETE;
    return ContainerReport.newInstance(
        Records.hadoop(container.id()),
        Records.hadoop(container.resource()),
        id(container.nodeId()),
        Priority.newInstance(container.priority()),
        container.startTime(),
        container.finishTime(),
        container.diagnostics(),
        node + "/ws/v1/node/containers/" + container.id() + "/logs",
        complete ? container.exitStatus() : 0,
        complete ? ContainerState.COMPLETE : ContainerState.RUNNING,
        node);
  }

  static NodeReport node(dev.heddle.protocol.NodeReport node) {
    NodeReport report =
        NodeReport.newInstance(
            id(node.id()),
            NodeState.valueOf(node.state().name()),
            node.id().toString(),
            node.rack(),
            Records.hadoop(node.used()),
            Records.hadoop(node.capacity()),
            node.containers(),
            node.healthReport(),
            node.lastHeartbeat());
    report.setNodeLabels(node.label().isEmpty() ? Set.of() : Set.of(node.label()));
    int megabytes = (int) Math.min(Integer.MAX_VALUE, node.memoryInUseMb());
    report.setAggregatedContainersUtilization(
        ResourceUtilization.newInstance(megabytes, 0, (float) node.coresInUse()));
    return report;
  }

  /** Like Hadoop, leaves a stranger only the outline. */
  private static dev.heddle.protocol.ApplicationReport veiled(
      dev.heddle.protocol.ApplicationReport application) {
    return application.toBuilder()
        .diagnostics(NOT_AVAILABLE)
        .masterHost(NOT_AVAILABLE)
        .masterRpcPort(-1)
        .trackingUrl("")
        .build();
  }

  private synchronized List<GatewayAccess.Queue> queuesLately() {
    if (recentQueues.isEmpty() || System.nanoTime() - queuesReadAt > TimeUnit.SECONDS.toNanos(1)) {
      recentQueues = manager.queues();
      queuesReadAt = System.nanoTime();
    }
    return recentQueues;
  }

  private ApplicationReport application(
      dev.heddle.protocol.ApplicationReport application, double queueMemory, double clusterMemory) {
    AttemptId attempt = application.currentAttempt();
    ApplicationReport report =
        ApplicationReport.newInstance(
            Records.hadoop(application.id()),
            attempt == null ? null : Records.hadoop(attempt),
            application.user(),
            application.queue(),
            application.name(),
            host(application),
            application.masterRpcPort(),
            null,
            YarnApplicationState.valueOf(application.state().name()),
            application.diagnostics(),
            trackingUrl(application),
            application.startTime(),
            application.startTime(),
            application.launchTime(),
            application.finishTime(),
            FinalApplicationStatus.valueOf(application.finalStatus().name()),
            usage(application, queueMemory, clusterMemory),
            originalTrackingUrl(application),
            application.progress(),
            application.applicationType(),
            unmanagedToken(application));
    String label = application.label();
    report.setApplicationTags(application.tags());
    report.setUnmanagedApp(application.unmanaged());
    report.setPriority(Priority.newInstance(application.priority()));
    report.setAppNodeLabelExpression(
        label.isEmpty() ? NodeLabel.NODE_LABEL_EXPRESSION_NOT_SET : label);
    report.setAmNodeLabelExpression(
        label.isEmpty() ? NodeLabel.DEFAULT_NODE_LABEL_PARTITION : label);
    report.setApplicationTimeouts(Map.of(ApplicationTimeoutType.LIFETIME, lifetime(application)));
    return report;
  }

  private @Nullable Token unmanagedToken(dev.heddle.protocol.ApplicationReport application) {
    AttemptId attempt = application.currentAttempt();
    if (attempt == null
        || !application.unmanaged()
        || application.state().isFinal()
        || !application.user().equals(RpcServer.callerName())) {
      return null;
    }
    return MasterTokens.record(attempt, keys);
  }

  private static ApplicationResourceUsageReport usage(
      dev.heddle.protocol.ApplicationReport application, double queueMemory, double clusterMemory) {
    Resource used = Records.hadoop(application.allocated());
    return ApplicationResourceUsageReport.newInstance(
        application.runningContainers(),
        0,
        used,
        Resource.newInstance(0, 0),
        used,
        Map.of(
            ResourceInformation.MEMORY_URI, application.memorySeconds(),
            ResourceInformation.VCORES_URI, application.vcoreSeconds()),
        100 * fraction((double) used.getMemorySize(), queueMemory),
        100 * fraction((double) used.getMemorySize(), clusterMemory),
        Map.of(ResourceInformation.MEMORY_URI, 0L, ResourceInformation.VCORES_URI, 0L));
  }

  static float fraction(double part, double whole) {
    return whole > 0 ? (float) (part / whole) : 0;
  }

  private static ApplicationTimeout lifetime(dev.heddle.protocol.ApplicationReport application) {
    long deadline = application.deadline();
    if (deadline == 0) {
      return ApplicationTimeout.newInstance(ApplicationTimeoutType.LIFETIME, "UNLIMITED", -1);
    }
    long left = application.state().isFinal() ? 0 : deadline - System.currentTimeMillis();
    return ApplicationTimeout.newInstance(
        ApplicationTimeoutType.LIFETIME, Times.formatISO8601(deadline), Math.max(0, left / 1000));
  }

  /** To MapReduce's client, a running master's empty host means "wait", and N/A "keep out". */
  private static String host(dev.heddle.protocol.ApplicationReport application) {
    boolean running = application.state() == ApplicationState.RUNNING;
    return running || !application.masterHost().isEmpty()
        ? application.masterHost()
        : NOT_AVAILABLE;
  }

  private String trackingUrl(dev.heddle.protocol.ApplicationReport application) {
    return application.unmanaged()
        ? originalTrackingUrl(application)
        : web + proxyPath(application.id()) + "/";
  }

  private static String originalTrackingUrl(dev.heddle.protocol.ApplicationReport application) {
    return application.trackingUrl().isEmpty() ? NOT_AVAILABLE : application.trackingUrl();
  }
}
