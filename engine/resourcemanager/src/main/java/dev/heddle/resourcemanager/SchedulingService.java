package dev.heddle.resourcemanager;

import dev.heddle.core.Backlog;
import dev.heddle.core.Explanation;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.NodeReport;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * What clients may ask of the scheduler, beside the {@link ClusterService}. Thread-safe. A refusal
 * is a {@link HeddleException}, thrown or in the future.
 */
final class SchedulingService {
  /** A report does not wait longer than this for a busy scheduler. */
  private static final long REPORT_WAIT_MILLIS = 1000;

  private final Cluster cluster;
  private final Commands commands;
  private final SchedulerAgent agent;
  private final Feed feed;
  private final Groups groups;
  private final Refresher refresher;
  private final PacedQuestion<Steering.Queues> queues;
  private final PacedQuestion<Backlog> backlog;

  SchedulingService(
      Cluster cluster,
      Commands commands,
      SchedulerAgent agent,
      Feed feed,
      Groups groups,
      Refresher refresher) {
    this.cluster = cluster;
    this.commands = commands;
    this.agent = agent;
    this.feed = feed;
    this.groups = groups;
    this.refresher = refresher;
    queues = new PacedQuestion<>(commands, agent::queues);
    backlog = new PacedQuestion<>(commands, agent::backlog);
  }

  CompletableFuture<Explanation> why(ApplicationId id) {
    return ask(() -> unfinished(id).map(agent.explanations::explain))
        .thenApply(found -> feed.read(model -> complete(found, model.find(id), model.nodes)));
  }

  /**
   * Completes once the report says why the application waits, or at once if that costs too much.
   */
  CompletableFuture<Boolean> renewReason(ApplicationId id) {
    if (feed.read(model -> model.find(id).state()).isFinal()) {
      return CompletableFuture.completedFuture(true);
    }
    try {
      return ask(() -> unfinished(id).map(agent.explanations::renew).orElse(true))
          .completeOnTimeout(false, REPORT_WAIT_MILLIS, TimeUnit.MILLISECONDS);
    } catch (HeddleException busy) {
      return CompletableFuture.completedFuture(false);
    }
  }

  CompletableFuture<String> move(ApplicationId id, String queue, String user) {
    return change(
        id, user, (application, caller) -> agent.steering.move(application, queue, caller));
  }

  CompletableFuture<Integer> prioritise(ApplicationId id, int priority, String user) {
    return change(
        id,
        user,
        (application, caller) -> agent.steering.prioritise(application, priority, caller));
  }

  CompletableFuture<Long> setDeadline(ApplicationId id, long deadline, String user) {
    return change(
        id,
        user,
        (application, caller) -> agent.steering.setDeadline(application, deadline, caller));
  }

  CompletableFuture<AttemptId> fail(AttemptId id, String user) {
    return change(
        id.applicationId(),
        user,
        (application, caller) -> {
          agent.steering.fail(application, id, caller);
          return CompletableFuture.completedFuture(id);
        });
  }

  /** The node must be known, but may be away: it is drained when it returns. */
  CompletableFuture<NodeReport> drain(NodeId id, boolean drained) {
    feed.read(model -> model.nodes.report(id));
    return commands
        .call(() -> agent.steering.drain(id, drained))
        .thenApply(saved -> feed.read(model -> model.nodes.report(id)));
  }

  CompletableFuture<Steering.Queues> queues() {
    return queues.ask();
  }

  /** For each resource type, whether it limits what a node holds. */
  CompletableFuture<List<Boolean>> counted() {
    return ask(
        () -> IntStream.range(0, cluster.types.count()).mapToObj(agent.steering::counts).toList());
  }

  CompletableFuture<Backlog> backlog() {
    return backlog.ask();
  }

  CompletableFuture<Refresher.Result> refresh() {
    return refresher.refresh();
  }

  private <T> CompletableFuture<T> change(
      ApplicationId id, String user, BiFunction<Application, User, CompletableFuture<T>> change) {
    feed.read(model -> model.find(id).state());
    return groups
        .of(ClusterService.checkUser(user))
        .thenCompose(
            caller ->
                commands.call(
                    () ->
                        change.apply(
                            unfinished(id)
                                .orElseThrow(
                                    () -> new HeddleException(Kind.CONFLICT, id + " has ended")),
                            caller)));
  }

  <T> CompletableFuture<T> ask(Supplier<T> question) {
    return commands.call(() -> CompletableFuture.completedFuture(question.get()));
  }

  /** On the scheduler's thread. */
  private Optional<Application> unfinished(ApplicationId id) {
    Application found = cluster.issued(id) ? agent.applications().find(id.id()) : null;
    return Optional.ofNullable(found).filter(application -> application.outcome == null);
  }

  /** Adds what only the readers know. */
  private static Explanation complete(
      Optional<Explanation> found, ApplicationRecord record, NodeRecords nodes) {
    if (found.isEmpty()) {
      return new Explanation(Explanation.Cause.NOTHING, "It has ended.");
    }
    Explanation why = found.get();
    String noNodes = nodes.whyNoContainers();
    return switch (why.cause()) {
      case NO_NODES ->
          new Explanation(
              why.cause(), noNodes.isEmpty() ? why.text() + nodes.whyUnhealthy() : noNodes);
      case NOTHING ->
          record.state() == ApplicationState.RUNNING
              ? why
              : new Explanation(
                  why.cause(), why.text() + " Its ApplicationMaster has yet to register.");
      default -> new Explanation(why.cause(), why.text() + nodes.whyUnhealthy());
    };
  }
}
