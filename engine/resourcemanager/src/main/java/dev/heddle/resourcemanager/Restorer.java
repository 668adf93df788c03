package dev.heddle.resourcemanager;

import dev.heddle.core.RefusedException;
import dev.heddle.core.Scheduler;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.AttemptReport;
import dev.heddle.protocol.internal.AttemptState;
import dev.heddle.spi.policy.RejectedException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Brings back the applications in the ledger, each as far as it had come. */
final class Restorer {
  private final Cluster cluster;
  private final Scheduler scheduler;
  private final Feed feed;
  private final Applications applications;
  private final Nodes nodes;

  Restorer(Context context, Applications applications, Nodes nodes) {
    this.cluster = context.cluster();
    this.scheduler = context.scheduler();
    this.feed = context.feed();
    this.applications = applications;
    this.nodes = nodes;
  }

  /** The roster must be back first. */
  void restore(History history) {
    history
        .ended()
        .forEach(story -> restoreEnded(Objects.requireNonNull(story.end), story.attempts));
    for (History.Story story : history.applications.values()) {
      if (story.submitted != null) {
        restoreLive(story.submitted, story);
      }
    }
  }

  private void restoreEnded(ApplicationReport end, List<Fact.AttemptChanged> attempts) {
    applications.noteEnded(end);
    List<AttemptReport> reports =
        attempts.stream().map(attempt -> endedWith(end, attempt.report())).toList();
    feed.post(model -> model.restore(end, reports));
  }

  private static AttemptReport endedWith(ApplicationReport end, AttemptReport attempt) {
    return attempt.state().isFinal()
        ? attempt
        : AttemptReport.builder(attempt.id())
            .state(AttemptState.valueOf(end.state().name()))
            .masterContainer(attempt.masterContainer())
            .masterNode(attempt.masterNode())
            .startTime(attempt.startTime())
            .finishTime(end.finishTime())
            .build();
  }

  private void restoreLive(Fact.ApplicationSubmitted submitted, History.Story story) {
    Submission submission = submitted.submission();
    long[] masterSize = submission.unmanaged() ? null : cluster.types.known(submitted.masterSize());
    Application application =
        new Application(
            submission,
            submitted.user().user(),
            Objects.requireNonNullElse(story.queue, submitted.queue()),
            masterSize,
            submitted.time());
    application.priority = Objects.requireNonNullElse(story.priority, application.priority);
    List.of(ApplicationState.NEW_SAVING, ApplicationState.SUBMITTED, ApplicationState.ACCEPTED)
        .forEach(application::moveTo);
    application.saved.complete(application.id);
    Fact.AttemptChanged last = null;
    for (Fact.AttemptChanged attempt : story.attempts) {
      replay(application, attempt);
      last = attempt;
    }
    try {
      enqueue(application, submitted.user());
    } catch (RefusedException | RejectedException e) {
      applications.abandon(
          application,
          "It cannot go on under the queues that the restarted ResourceManager has: "
              + e.getMessage());
      return;
    }
    applications.takeIn(application);
    applications.setDeadline(
        application, Objects.requireNonNullElse(story.deadline, application.deadline));
    Attempt attempt = application.attempt();
    if (last == null) {
      applications.saveAttempt(attempt);
    } else if (attempt.state() == AttemptState.FAILED) {
      applications.followFailure(application);
    } else if (last.report().masterContainer() == null
        && last.report().state() != AttemptState.RUNNING) {
      applications.start(attempt);
    } else {
      resume(attempt, last);
    }
    applications.publish(application);
  }

  private void replay(Application application, Fact.AttemptChanged saved) {
    AttemptReport report = saved.report();
    if (report.id().attempt() > 1) {
      application.nextAttempt(report.startTime());
    }
    application.launchTime = saved.launchTime();
    application.attempt().container = report.masterContainer();
    if (report.state() == AttemptState.FAILED) {
      application.attempt().end(AttemptState.FAILED, report.diagnostics(), report.finishTime());
      application.noteFailure(saved.counted());
    }
    ApplicationReport standing = application.report();
    feed.post(model -> model.update(standing, report));
  }

  /** A queue that the policy made on demand is made again. */
  private void enqueue(Application application, User user) {
    try {
      scheduler.resolveQueue(application.queue);
    } catch (RefusedException missing) {
      application.queue =
          scheduler.place(
              new NewApplicationView(
                  user.user(),
                  user.groups(),
                  Optional.of(application.queue),
                  application.submission.name()));
    }
    scheduler.addApplication(
        application.number(),
        user.user(),
        application.queue,
        application.priority,
        application.submission.label().strip());
  }

  private void resume(Attempt attempt, Fact.AttemptChanged saved) {
    Application application = attempt.application;
    scheduler.resumeAttempt(application.number(), attempt.id.attempt(), application.masterSize);
    attempt.moveTo(AttemptState.SUBMITTED);
    attempt.moveTo(AttemptState.LAUNCHED);
    if (saved.report().state() == AttemptState.RUNNING) {
      attempt.host = saved.host();
      attempt.rpcPort = saved.rpcPort();
      attempt.trackingUrl = saved.trackingUrl();
      attempt.moveTo(AttemptState.RUNNING);
      application.moveTo(ApplicationState.RUNNING);
      application.lastFailure = "";
    }
    NodeId home = saved.report().masterNode();
    if (home != null) {
      Node node = nodes.find(home);
      if (node == null) {
        applications.fail(
            attempt, "its ApplicationMaster's node " + home + " left the cluster", false);
      } else {
        attempt.node = node;
        node.masters.add(attempt);
      }
    }
  }
}
