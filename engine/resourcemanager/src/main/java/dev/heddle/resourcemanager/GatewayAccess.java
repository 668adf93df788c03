package dev.heddle.resourcemanager;

import dev.heddle.config.Address;
import dev.heddle.config.NodeLabel;
import dev.heddle.core.QueueStatus;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.FinalStatus;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.NewApplication;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.NodeReport;
import dev.heddle.protocol.NodeState;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.AttemptReport;
import dev.heddle.protocol.internal.ContainerReport;
import dev.heddle.spi.policy.Access;
import dev.heddle.spi.policy.QueueSpec;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;

/**
 * All that a {@link Gateway} sees of the ResourceManager. Thread-safe. Each call waits for its
 * answer, and a refusal is a {@link HeddleException}.
 */
public final class GatewayAccess {
  private static final long TIMEOUT_SECONDS = 60;

  /**
   * A queue's part of the unlabelled nodes.
   *
   * @param share its guaranteed fraction of their memory
   */
  public record Queue(
      String path,
      QueueSpec spec,
      double share,
      Resource used,
      Resource waiting,
      Resource ceiling) {}

  private final Cluster cluster;
  private final Commands commands;
  private final SchedulerAgent agent;
  private final ClusterService service;
  private final SchedulingService scheduling;
  private final Groups groups;
  private final Address httpAddress;

  GatewayAccess(
      Cluster cluster,
      Commands commands,
      SchedulerAgent agent,
      ClusterService service,
      SchedulingService scheduling,
      Groups groups,
      Address httpAddress) {
    this.cluster = cluster;
    this.commands = commands;
    this.agent = agent;
    this.service = service;
    this.scheduling = scheduling;
    this.groups = groups;
    this.httpAddress = httpAddress;
  }

  public Address httpAddress() {
    return httpAddress;
  }

  public long clusterTimestamp() {
    return cluster.timestamp;
  }

  public List<String> resourceTypes() {
    return cluster.types.names();
  }

  // Applications.

  public NewApplication newApplication() {
    return service.newApplication();
  }

  public void submit(Submission submission, String user) {
    await(service.submit(submission, user));
  }

  public void kill(ApplicationId id, String diagnostics, String user) {
    await(service.kill(id, diagnostics, user));
  }

  public void fail(AttemptId id, String user) {
    await(scheduling.fail(id, user));
  }

  public void move(ApplicationId id, String queue, String user) {
    await(scheduling.move(id, queue, user));
  }

  /** Returns the priority that the policy allowed. */
  public int prioritise(ApplicationId id, int priority, String user) {
    return await(scheduling.prioritise(id, priority, user));
  }

  public void setDeadline(ApplicationId id, long epochMillis, String user) {
    await(scheduling.setDeadline(id, epochMillis, user));
  }

  /** With the reason why it waits, if it does. */
  public ApplicationReport application(ApplicationId id) {
    await(scheduling.renewReason(id));
    return service.application(id);
  }

  public List<ApplicationReport> applications(Set<ApplicationState> states) {
    return service.applications(states);
  }

  /** Those of the applications whose details the user may see. */
  public List<ApplicationReport> viewable(List<ApplicationReport> applications, String user) {
    return await(service.permissions.select(believed(user), Permissions.Right.VIEW, applications));
  }

  public void requireModifier(ApplicationId id, String user) {
    ApplicationReport application = service.application(id);
    await(service.permissions.require(believed(user), Permissions.Right.MODIFY, application));
  }

  public void requireViewer(ApplicationId id, String user) {
    ApplicationReport application = service.application(id);
    await(service.permissions.require(believed(user), Permissions.Right.VIEW, application));
  }

  public List<AttemptReport> attempts(ApplicationId id) {
    return service.attempts(id);
  }

  public List<ContainerReport> containers(AttemptId id) {
    return service.containers(id).containers();
  }

  // Masters. NOT_FOUND means that the attempt is over, UNAUTHORIZED that it has to register,
  // CONFLICT a call out of turn, INVALID a bad request, and FORBIDDEN a bad release.

  public MasterCalls.Registration register(
      AttemptId id, String host, int rpcPort, String trackingUrl) {
    return await(scheduling.ask(() -> agent.polled.register(id, host, rpcPort, trackingUrl)));
  }

  public MasterCalls.Answer allocate(AttemptId id, MasterCalls.Call call) {
    return await(commands.call(() -> agent.polled.allocate(id, call)));
  }

  /** Returns once the outcome is committed. A repeated call changes nothing. */
  public void finish(AttemptId id, FinalStatus status, String diagnostics, String trackingUrl) {
    try {
      await(
          commands.call(
              () ->
                  agent.polled.finish(id, status, diagnostics, trackingUrl).thenApply(end -> id)));
    } catch (HeddleException e) {
      ApplicationReport report =
          e.kind() == Kind.NOT_FOUND ? service.application(id.applicationId()) : null;
      if (report == null
          || report.state() != ApplicationState.FINISHED
          || !id.equals(report.currentAttempt())) {
        throw e;
      }
    }
  }

  // Nodes and queues.

  public List<NodeReport> nodes() {
    return service.nodes(EnumSet.allOf(NodeState.class));
  }

  /** How many nodes are in each state, without listing them. */
  public Map<NodeState, Integer> nodeCounts() {
    Map<NodeState, Integer> counts = new EnumMap<>(NodeState.class);
    service.counts().nodes().forEach((state, count) -> counts.put(state, Math.toIntExact(count)));
    return counts;
  }

  public NodeReport node(NodeId id) {
    return service.node(id);
  }

  /** Those that the settings declare. */
  public List<NodeLabel> labels() {
    return await(scheduling.ask(agent.steering::labels));
  }

  /** Parents first. */
  public List<Queue> queues() {
    List<QueueStatus> all = await(scheduling.queues()).statuses();
    double memory = all.get(0).ceiling().get(0);
    return all.stream()
        .filter(queue -> queue.label().isEmpty())
        .map(
            queue ->
                new Queue(
                    queue.path(),
                    queue.spec(),
                    QueueJson.share(queue, memory),
                    resource(queue.used()),
                    resource(queue.waiting()),
                    resource(queue.ceiling())))
        .toList();
  }

  /** What the user may do in each leaf queue. */
  public Map<String, Set<Access>> rights(String user) {
    User caller = await(groups.of(ClusterService.checkUser(user)));
    return await(scheduling.ask(() -> agent.steering.rights(caller)));
  }

  public List<String> groupsOf(String user) {
    return List.copyOf(await(groups.of(ClusterService.checkUser(user))).groups());
  }

  // The operator.

  public void requireAdministrator(String user, String deed) {
    await(service.permissions.requireAdministrator(believed(user), deed));
  }

  /** Reads the queues, labels, racks, groups and administrators again. */
  public void refresh() {
    await(scheduling.refresh());
  }

  /**
   * Keeps new containers off these nodes, in place of those excluded before.
   *
   * @param graceMillis how long their containers may run on; negative for no limit
   */
  public void exclude(Predicate<NodeId> excluded, long graceMillis) {
    run(() -> agent.overrides.exclude(excluded, graceMillis));
  }

  /** Gives nodes that memory and those vcores, until the ResourceManager stops. */
  public void resize(Map<NodeId, Resource> sizes) {
    run(() -> agent.overrides.resize(sizes));
  }

  private static Permissions.Asker believed(String user) {
    return new Permissions.Asker(user, false);
  }

  private void run(Runnable command) {
    await(
        scheduling.ask(
            () -> {
              command.run();
              return true;
            }));
  }

  private Resource resource(List<Long> amounts) {
    return cluster.types.resource(amounts.stream().mapToLong(Long::longValue).toArray());
  }

  private static <T> T await(CompletableFuture<T> answer) {
    try {
      return answer.get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } catch (TimeoutException e) {
      throw new HeddleException(
          Kind.UNAVAILABLE, "the ResourceManager has not answered in " + TIMEOUT_SECONDS + " s", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new HeddleException(Kind.UNAVAILABLE, "the ResourceManager is stopping", e);
    }
  }
}
