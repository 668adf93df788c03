package dev.heddle.resourcemanager;

import dev.heddle.config.Printable;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.NewApplication;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.NodeReport;
import dev.heddle.protocol.NodeState;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.AttemptReport;
import dev.heddle.protocol.internal.ContainerReport;
import dev.heddle.protocol.internal.Credential;
import dev.heddle.protocol.internal.HadoopLaunch;
import dev.heddle.protocol.internal.Json;
import dev.heddle.protocol.internal.SubmissionJson;
import dev.heddle.protocol.internal.TokenSigner;
import dev.heddle.runtime.HttpService;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What clients may ask of the ResourceManager, whatever protocol they speak. Thread-safe. A refusal
 * is a {@link HeddleException}, thrown or in the future.
 */
final class ClusterService {
  static final int CHANGES_PER_ANSWER = 5000;

  /** An application, and its containers that have changed. */
  record Changes(ApplicationReport application, ContainerRecords.Listing listing) {}

  final Permissions permissions;

  private final Cluster cluster;
  private final Commands commands;
  private final Applications applications;
  private final Steering steering;
  private final Groups groups;
  private final Feed feed;
  private final LongPolls longPolls;

  ClusterService(
      Cluster cluster,
      Commands commands,
      SchedulerAgent agent,
      Groups groups,
      Feed feed,
      ScheduledExecutorService replies) {
    this.cluster = cluster;
    this.commands = commands;
    this.applications = agent.applications();
    this.steering = agent.steering;
    this.groups = groups;
    this.feed = feed;
    this.permissions = new Permissions(groups, commands, steering);
    this.longPolls = new LongPolls(feed, replies);
  }

  NewApplication newApplication() {
    return NewApplication.of(cluster.issue(), cluster.types.maximum());
  }

  /** Completes once committed. Submitting an id again changes nothing. */
  CompletableFuture<ApplicationId> submit(Submission submission, String user) {
    if (!cluster.issued(submission.id())) {
      throw new HeddleException(
          Kind.INVALID,
          submission.id()
              + " was not issued by this ResourceManager; get an id from new-application");
    }
    checkUser(user);
    LaunchContext launch = submission.masterLaunch();
    if (launch != null) {
      MasterLauncher.check(launch);
      checkSize(submission);
    }
    if (submission.keepContainers() && launch != null && !HadoopLaunch.is(launch)) {
      throw new HeddleException(
          Kind.INVALID, "only Hadoop's ApplicationMasters can keep containers across attempts");
    }
    return groups
        .of(user)
        .thenCompose(caller -> commands.call(() -> applications.submit(submission, caller)));
  }

  /** Completes with the final state, once that is committed. */
  CompletableFuture<ApplicationState> kill(ApplicationId id, String diagnostics, String user) {
    return groups
        .of(checkUser(user))
        .thenCompose(caller -> commands.call(() -> killIfLive(id, diagnostics, caller)))
        .thenApply(state -> state.orElseGet(() -> application(id).state()));
  }

  ApplicationReport application(ApplicationId id) {
    return feed.read(model -> model.report(model.find(id)));
  }

  /**
   * Answers once the application has ended, or its state or attempt is not the one given, or the
   * time is up.
   */
  CompletableFuture<ApplicationReport> awaitChange(
      ApplicationId id, @Nullable ApplicationState lastState, long lastAttempt, long millis) {
    ApplicationState state = lastState == null ? application(id).state() : lastState;
    Predicate<ApplicationRecord> changed =
        record ->
            record.state() != state || (lastAttempt != 0 && record.attemptCount() != lastAttempt);
    return longPolls.when(id, changed, millis, ReadModel::report);
  }

  /** Answers once the application or any of its containers has changed after the cursor. */
  CompletableFuture<Changes> changes(ApplicationId id, long cursor, long millis) {
    return longPolls.when(
        id,
        record -> record.containers.lastChange() > cursor,
        millis,
        (model, record) ->
            new Changes(
                model.report(record), record.containers.changedAfter(cursor, CHANGES_PER_ANSWER)));
  }

  List<ApplicationReport> applications(Set<ApplicationState> states) {
    return feed.read(model -> model.reports(states));
  }

  /** Enough to choose an application by, or to check its access lists. */
  ApplicationReport outline(ApplicationId id) {
    return feed.read(model -> model.find(id).outline());
  }

  /** Of every application, oldest first. */
  List<ApplicationReport> outlines() {
    return feed.read(ReadModel::outlines);
  }

  List<ApplicationReport> fillIn(List<ApplicationReport> outlines, boolean withDiagnostics) {
    return feed.read(model -> model.fillIn(outlines, withDiagnostics));
  }

  Optional<ContainerReport> container(ContainerId id) {
    return feed.read(model -> model.find(id.applicationId()).containers.find(id));
  }

  List<AttemptReport> attempts(ApplicationId id) {
    return feed.read(model -> model.find(id).attempts());
  }

  ContainerRecords.Listing containers(AttemptId id) {
    ContainerRecords.Listing listing =
        feed.read(
            model -> {
              ApplicationRecord record = model.find(id.applicationId());
              if (id.attempt() < 1 || id.attempt() > record.attemptCount()) {
                throw new HeddleException(Kind.NOT_FOUND, id + " is not found");
              }
              return record.containers.ofAttempt(id.attempt());
            });
    listing.containers().sort(Comparator.comparing(ContainerReport::id));
    return listing;
  }

  /** A managed master's credential goes only to its node. */
  Credential unmanagedCredential(ApplicationId id) {
    ApplicationReport report = application(id);
    if (!report.unmanaged()) {
      throw new HeddleException(
          Kind.FORBIDDEN, id + " is not unmanaged, so its credential goes only to its node");
    }
    if (report.state().isFinal()) {
      throw new HeddleException(Kind.CONFLICT, id + " has ended: it is " + report.state());
    }
    return cluster.credential(Objects.requireNonNull(report.currentAttempt()));
  }

  List<NodeReport> nodes(Set<NodeState> states) {
    return feed.read(model -> model.nodes.reports(states));
  }

  ClusterCounts counts() {
    return feed.read(ReadModel::counts);
  }

  NodeReport node(NodeId id) {
    return feed.read(model -> model.nodes.report(id));
  }

  private CompletableFuture<Optional<ApplicationState>> killIfLive(
      ApplicationId id, String diagnostics, User caller) {
    Application live = cluster.issued(id) ? applications.find(id.id()) : null;
    if (live == null) {
      return CompletableFuture.completedFuture(Optional.empty());
    }
    steering.authorise(live, caller, "kill");
    return applications.kill(live, Texts.cut(diagnostics)).thenApply(Optional::of);
  }

  /** It is stored, and sent to a node, as JSON, whatever form it came in. */
  static void checkSize(Submission submission) {
    if (Json.bytes(SubmissionJson.write(submission)).length > HttpService.MAX_BODY_BYTES) {
      throw new HeddleException(
          Kind.TOO_LARGE,
          "the submission takes more than "
              + (HttpService.MAX_BODY_BYTES >> 20)
              + " MiB as JSON; pass large data as a local resource");
    }
  }

  static String checkUser(String user) {
    if (user.isBlank()
        || user.getBytes(StandardCharsets.UTF_8).length > TokenSigner.MAX_USER_BYTES
        || user.contains("/")
        || !Printable.line(user).equals(user)) {
      throw new HeddleException(
          Kind.INVALID,
          Printable.quote(user)
              + " is not a user's name, which has 1 to "
              + TokenSigner.MAX_USER_BYTES
              + " bytes, with no slash or control character");
    }
    return user;
  }
}
