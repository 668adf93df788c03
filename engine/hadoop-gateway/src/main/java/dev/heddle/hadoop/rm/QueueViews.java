package dev.heddle.hadoop.rm;

import dev.heddle.config.Printable;
import dev.heddle.hadoop.RpcServer;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.resourcemanager.GatewayAccess;
import dev.heddle.resourcemanager.GatewayAccess.Queue;
import dev.heddle.spi.policy.Access;
import dev.heddle.spi.policy.QueueSpec;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.protocolrecords.GetQueueInfoRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetQueueInfoResponse;
import org.apache.hadoop.yarn.api.protocolrecords.GetQueueUserAclsInfoRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetQueueUserAclsInfoResponse;
import org.apache.hadoop.yarn.api.records.QueueACL;
import org.apache.hadoop.yarn.api.records.QueueInfo;
import org.apache.hadoop.yarn.api.records.QueueState;
import org.apache.hadoop.yarn.api.records.QueueStatistics;
import org.apache.hadoop.yarn.api.records.QueueUserACLInfo;
import org.apache.hadoop.yarn.api.records.ResourceInformation;

/**
 * The calls of {@link ApplicationClientProtocol} that report on queues. Under every policy they
 * answer in the capacity scheduler's terms: fractions of the unlabelled nodes' memory.
 */
final class QueueViews {
  private final GatewayAccess manager;
  private final Reports reports;

  QueueViews(GatewayAccess manager, Reports reports) {
    this.manager = manager;
    this.reports = reports;
  }

  /** Like Hadoop's, the answer for an unknown queue is empty. */
  GetQueueInfoResponse getQueueInfo(GetQueueInfoRequest request) {
    String name = Calls.text(request.getQueueName()).strip();
    Tree tree = new Tree(request.getIncludeApplications());
    List<Queue> named =
        tree.byPath.values().stream().filter(queue -> queue.path().endsWith("." + name)).toList();
    Queue queue = tree.byPath.getOrDefault(name, tree.byPath.get("root." + name));
    if (queue == null && named.size() > 1) {
      throw new IllegalArgumentException(
          "the queue " + Printable.quote(name) + " is ambiguous; give its full path");
    }
    queue = queue == null && !named.isEmpty() ? named.get(0) : queue;
    int depth = !request.getIncludeChildQueues() ? 0 : request.getRecursive() ? -1 : 1;
    return GetQueueInfoResponse.newInstance(queue == null ? null : tree.info(queue, depth));
  }

  GetQueueUserAclsInfoResponse getQueueUserAcls(GetQueueUserAclsInfoRequest request) {
    List<QueueUserACLInfo> rights = new ArrayList<>();
    manager
        .rights(RpcServer.callerName())
        .forEach(
            (queue, held) ->
                rights.add(
                    QueueUserACLInfo.newInstance(
                        queue, held.stream().map(QueueViews::acl).toList())));
    return GetQueueUserAclsInfoResponse.newInstance(rights);
  }

  private static QueueACL acl(Access access) {
    return switch (access) {
      case SUBMIT -> QueueACL.SUBMIT_APPLICATIONS;
      case ADMINISTER -> QueueACL.ADMINISTER_QUEUE;
    };
  }

  private static String parentOf(String path) {
    return path.substring(0, Math.max(0, path.lastIndexOf('.')));
  }

  /** The queues, and the applications in and below each, at one moment. */
  private final class Tree {
    final Map<String, Queue> byPath = new LinkedHashMap<>();
    final Map<String, List<Queue>> children = new HashMap<>();
    final Map<String, List<ApplicationReport>> applications = new HashMap<>();
    final boolean withApplications;
    final Queue root;

    Tree(boolean withApplications) {
      this.withApplications = withApplications;
      List<Queue> queues = manager.queues();
      root = queues.get(0);
      for (Queue queue : queues) {
        byPath.put(queue.path(), queue);
        children.computeIfAbsent(parentOf(queue.path()), unused -> new ArrayList<>()).add(queue);
      }
      for (ApplicationReport each : manager.applications(EnumSet.allOf(ApplicationState.class))) {
        for (String path = each.queue(); !path.isEmpty(); path = parentOf(path)) {
          applications.computeIfAbsent(path, unused -> new ArrayList<>()).add(each);
        }
      }
    }

    /** With so many levels of children; with all, if that is negative. */
    QueueInfo info(Queue queue, int depth) {
      Queue parent = byPath.getOrDefault(parentOf(queue.path()), root);
      List<ApplicationReport> own = applications.getOrDefault(queue.path(), List.of());
      List<ApplicationReport> live = own.stream().filter(each -> !each.state().isFinal()).toList();
      List<Queue> below = depth == 0 ? List.of() : children.getOrDefault(queue.path(), List.of());
      QueueSpec spec = queue.spec();
      return QueueInfo.newInstance(
          spec.name(),
          queue.path(),
          Reports.fraction(queue.share(), parent.share()),
          Reports.fraction(
              (double) queue.ceiling().memoryMb(), (double) parent.ceiling().memoryMb()),
          Reports.fraction(
              (double) queue.used().memoryMb(), queue.share() * root.ceiling().memoryMb()),
          below.stream().map(child -> info(child, depth - 1)).toList(),
          withApplications ? reports.applications(live) : List.of(),
          spec.isStopped() ? QueueState.STOPPED : QueueState.RUNNING,
          spec.labels(),
          spec.defaultLabel(),
          statistics(queue, own, live),
          !spec.isPreemptable(),
          -1,
          spec.maxRunningApplications());
    }

    private QueueStatistics statistics(
        Queue queue, List<ApplicationReport> all, List<ApplicationReport> live) {
      long running = count(all, ApplicationState.RUNNING);
      QueueStatistics statistics =
          QueueStatistics.newInstance(
              all.size(),
              running,
              live.size() - running,
              count(all, ApplicationState.FINISHED),
              count(all, ApplicationState.KILLED),
              count(all, ApplicationState.FAILED),
              live.stream().map(ApplicationReport::user).distinct().count(),
              available(queue, ResourceInformation.MEMORY_URI),
              queue.used().memoryMb(),
              queue.waiting().memoryMb(),
              0,
              available(queue, ResourceInformation.VCORES_URI),
              queue.used().vcores(),
              queue.waiting().vcores(),
              0);
      statistics.setAllocatedContainers(
          live.stream().mapToLong(ApplicationReport::runningContainers).sum());
      statistics.setPendingContainers(0);
      statistics.setReservedContainers(0);
      return statistics;
    }

    /** What is left of its guarantee. `yarn top` adds the queues' figures up. */
    private long available(Queue queue, String resource) {
      long guarantee = Math.round(queue.share() * root.ceiling().get(resource));
      return Math.max(0, guarantee - queue.used().get(resource));
    }

    private static long count(List<ApplicationReport> applications, ApplicationState state) {
      return applications.stream().filter(each -> each.state() == state).count();
    }
  }
}
