package dev.heddle.resourcemanager;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.AttemptState;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** An application, from its submission until its containers have been ordered stopped. */
final class Application {
  final ApplicationId id;
  final Submission submission;
  final String user;

  /** Null if the master is unmanaged. */
  final long @Nullable [] masterSize;

  final long startTime;

  /** The nodes that may have its files. One that restarts says so again, under its new handle. */
  final Handles nodes = new Handles();

  final CompletableFuture<ApplicationId> saved = new CompletableFuture<>();
  final CompletableFuture<ApplicationState> ended = new CompletableFuture<>();

  String queue;
  int priority;

  /** Whether its report says that it has asked for what no node could hold. */
  boolean unsatisfiable;

  /** When each attempt failed that counts towards the maximum, oldest first. */
  final Deque<Long> countedFailures = new ArrayDeque<>();

  /** When it is killed, in epoch milliseconds; 0 for never. */
  long deadline;

  /** Since a master was last launched. */
  int failedLaunches;

  long launchTime;

  /** Why the last attempt failed, until another's master registers. */
  String lastFailure = "";

  /** Decided once. The state shows it only when the ledger has committed it. */
  @Nullable Outcome outcome;

  private ApplicationState state = ApplicationState.NEW;
  private Attempt attempt;

  Application(
      Submission submission,
      String user,
      String queue,
      long @Nullable [] masterSize,
      long startTime) {
    this.id = submission.id();
    this.submission = submission;
    this.user = user;
    this.queue = queue;
    this.priority = submission.priority();
    this.masterSize = masterSize;
    this.startTime = startTime;
    long lifetime = Math.min(submission.lifetimeSeconds(), Integer.MAX_VALUE);
    this.deadline = lifetime == 0 ? 0 : startTime + 1000 * lifetime;
    this.attempt = new Attempt(this, new AttemptId(id, 1), startTime);
  }

  int number() {
    return id.id();
  }

  ApplicationState state() {
    return state;
  }

  /** The latest one. */
  Attempt attempt() {
    return attempt;
  }

  void nextAttempt(long time) {
    if (attempt.state() != AttemptState.FAILED) {
      throw new IllegalStateException(attempt.id + " has not failed");
    }
    attempt = new Attempt(this, new AttemptId(id, attempt.id.attempt() + 1), time);
  }

  /** The latest attempt has just failed. */
  void noteFailure(boolean counted) {
    long time = attempt.report().finishTime();
    long validity = submission.failureValidityMillis();
    countedFailures.removeIf(earlier -> validity > 0 && time - earlier > validity);
    if (counted) {
      countedFailures.add(time);
    }
    lastFailure = "Attempt " + attempt.id.attempt() + " failed: " + attempt.report().diagnostics();
  }

  void moveTo(ApplicationState next) {
    boolean stopped = next == ApplicationState.FAILED || next == ApplicationState.KILLED;
    boolean legal =
        switch (state) {
          case NEW -> next == ApplicationState.NEW_SAVING;
          case NEW_SAVING -> next == ApplicationState.SUBMITTED;
          case SUBMITTED -> next == ApplicationState.ACCEPTED;
          case ACCEPTED -> stopped || next == ApplicationState.RUNNING;
          case RUNNING ->
              stopped || next == ApplicationState.ACCEPTED || next == ApplicationState.FINISHED;
          case FINISHED, FAILED, KILLED -> false;
        };
    if (!legal) {
      throw new IllegalStateException(id + " cannot go from " + state + " to " + next);
    }
    state = next;
  }

  /** All but what the readers' model adds: progress, containers and why it waits. */
  ApplicationReport report() {
    return report(state);
  }

  /** As it will be in that state. */
  ApplicationReport report(ApplicationState shown) {
    ApplicationReport.Builder report =
        ApplicationReport.builder(id)
            .user(user)
            .name(submission.name())
            .applicationType(submission.applicationType())
            .queue(queue)
            .priority(priority)
            .unmanaged(submission.unmanaged())
            .viewAcl(submission.viewAcl())
            .modifyAcl(submission.modifyAcl())
            .state(shown)
            .diagnostics(lastFailure)
            .currentAttempt(attempt.id)
            .masterHost(attempt.host)
            .masterRpcPort(attempt.rpcPort)
            .trackingUrl(attempt.trackingUrl)
            .tags(submission.tags())
            .label(submission.label())
            .deadline(deadline)
            .startTime(startTime)
            .launchTime(launchTime);
    if (outcome != null && shown.isFinal()) {
      report
          .finalStatus(outcome.finalStatus())
          .diagnostics(outcome.diagnostics())
          .trackingUrl(outcome.trackingUrl())
          .finishTime(outcome.time());
    }
    return report.build();
  }
}
