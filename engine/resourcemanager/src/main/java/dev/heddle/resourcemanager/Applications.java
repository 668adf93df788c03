package dev.heddle.resourcemanager;

import dev.heddle.config.ClusterSettings;
import dev.heddle.config.NodeSettings;
import dev.heddle.config.Printable;
import dev.heddle.config.SecuritySettings;
import dev.heddle.core.RefusedException;
import dev.heddle.core.Scheduler;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.FinalStatus;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.Submission;
import dev.heddle.protocol.internal.AttemptReport;
import dev.heddle.protocol.internal.AttemptState;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.agrona.collections.Int2IntHashMap;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applications' life cycle: submission, one attempt after another, and the outcome. */
final class Applications {
  static final int MAX_LIVE = 100_000;

  /** Counted or not, so that a master that fells each node that it runs on stops in the end. */
  static final int MAX_ATTEMPTS = 1000;

  /** In a row. With the pauses between them, they take over two minutes. */
  static final int MAX_FAILED_LAUNCHES = 20;

  private static final Logger log = LoggerFactory.getLogger(Applications.class);

  private final Cluster cluster;
  private final Settings settings;
  private final Scheduler scheduler;
  private final Ledger ledger;
  private final Clock clock;
  private final Agenda agenda;
  private final Feed feed;
  private final Nodes nodes;
  private final Int2ObjectHashMap<Application> live = new Int2ObjectHashMap<>();
  private final Map<String, Integer> liveByUser = new HashMap<>();
  private final Int2IntHashMap finishedEarlier = new Int2IntHashMap(-1);
  private final BitSet everSubmitted = new BitSet();

  Applications(Context context, Nodes nodes) {
    this.cluster = context.cluster();
    this.settings = context.settings();
    this.scheduler = context.scheduler();
    this.ledger = context.ledger();
    this.clock = context.clock();
    this.agenda = context.agenda();
    this.feed = context.feed();
    this.nodes = nodes;
  }

  @Nullable Application find(int number) {
    return live.get(number);
  }

  /** The attempt, if it is its application's latest. */
  @Nullable Attempt findAttempt(int application, int attempt) {
    Application found = live.get(application);
    return found != null && found.attempt().id.attempt() == attempt ? found.attempt() : null;
  }

  /** Completes once the submission is committed and readers can see it. The id must be issued. */
  CompletableFuture<ApplicationId> submit(Submission asked, User caller) {
    int number = asked.id().id();
    if (everSubmitted.get(number)) {
      Application earlier = live.get(number);
      return earlier == null ? CompletableFuture.completedFuture(asked.id()) : earlier.saved;
    }
    if (live.size() >= MAX_LIVE) {
      throw new HeddleException(
          Kind.UNAVAILABLE,
          "the cluster has its limit of " + MAX_LIVE + " unfinished applications; try again later");
    }
    String user = caller.user();
    if (liveByUser.getOrDefault(user, 0) >= settings.applicationsPerUser()) {
      throw new HeddleException(
          Kind.UNAVAILABLE,
          "%s has the limit of %d unfinished applications (%s); try again later"
              .formatted(
                  user, settings.applicationsPerUser(), SecuritySettings.APPLICATIONS_PER_USER));
    }
    Optional<String> named = Optional.of(asked.queue().strip()).filter(name -> !name.isEmpty());
    String queue =
        scheduler.place(new NewApplicationView(user, caller.groups(), named, asked.name()));
    Submission submission =
        asked.toBuilder().priority(scheduler.priorityIn(queue, caller, asked.priority())).build();
    long[] masterSize = submission.unmanaged() ? null : masterSize(submission, queue);
    scheduler.addApplication(
        number, user, queue, submission.priority(), submission.label().strip());
    Application application = new Application(submission, user, queue, masterSize, clock.wall());
    takeIn(application);
    application.moveTo(ApplicationState.NEW_SAVING);
    ledger.append(
        new Fact.ApplicationSubmitted(
            submission,
            caller,
            queue,
            masterSize == null ? Resource.NONE : cluster.types.resource(masterSize),
            clock.wall()),
        () -> application.moveTo(ApplicationState.SUBMITTED));
    setDeadline(application, application.deadline);
    // Acknowledged together with the first attempt, for which an unmanaged master is waiting.
    saveAttempt(application.attempt());
    return application.saved;
  }

  /** The scheduler has it already. */
  void takeIn(Application application) {
    everSubmitted.set(application.number());
    live.put(application.number(), application);
    liveByUser.merge(application.user, 1, Integer::sum);
  }

  /** An application that ended in an earlier epoch, and must not be submitted again. */
  void noteEnded(ApplicationReport end) {
    everSubmitted.set(end.id().id());
    if (end.state() == ApplicationState.FINISHED) {
      finishedEarlier.put(end.id().id(), Objects.requireNonNull(end.currentAttempt()).attempt());
    }
  }

  /** Whether that attempt's own call ended its application, in an earlier epoch. */
  boolean finishedEarlier(int application, int attempt) {
    return finishedEarlier.get(application) == attempt;
  }

  /** Kills a restored application that the scheduler would not take. */
  void abandon(Application application, String why) {
    log.warn("{} is killed: {}", application.id, Printable.line(why));
    everSubmitted.set(application.number());
    publish(application);
    if (!application.attempt().state().isFinal()) {
      application.attempt().end(AttemptState.KILLED, why, clock.wall());
      ledger.append(application.attempt().fact(false));
    }
    application.outcome =
        new Outcome(ApplicationState.KILLED, FinalStatus.KILLED, why, "", clock.wall());
    application.moveTo(ApplicationState.KILLED);
    ledger.append(new Fact.ApplicationEnded(application.report()));
    publish(application);
  }

  /** Completes with the final state, which is not KILLED if another outcome came first. */
  CompletableFuture<ApplicationState> kill(Application application, String diagnostics) {
    if (application.outcome == null) {
      Attempt attempt = application.attempt();
      if (!attempt.state().isFinal()) {
        scheduler.endAttempt(application.number());
        attempt.end(AttemptState.KILLED, diagnostics, clock.wall());
      }
      end(application, ApplicationState.KILLED, FinalStatus.KILLED, diagnostics, "");
    }
    return application.ended;
  }

  /** Has the application killed at that time, in epoch milliseconds; 0 for never. */
  void setDeadline(Application application, long deadline) {
    application.deadline = deadline;
    int number = application.number();
    if (deadline > 0) {
      agenda.after(Math.max(0, deadline - clock.wall()), () -> killIfDue(number, deadline));
    }
  }

  /** Takes the outcome from a live, registered master. */
  void finish(Attempt attempt, FinalStatus status, String diagnostics, String trackingUrl) {
    end(attempt.application, ApplicationState.FINISHED, status, diagnostics, trackingUrl);
  }

  /** Ends the attempt, unless it is over already, and starts another if one is allowed. */
  void fail(Attempt attempt, String diagnostics, boolean counted) {
    if (!attempt.isLive()) {
      return;
    }
    Application application = attempt.application;
    log.info("{} failed: {}", attempt.id, Printable.line(diagnostics));
    if (application.submission.keepContainers()) {
      scheduler.handOverAttempt(application.number());
    } else {
      scheduler.endAttempt(application.number());
    }
    attempt.end(AttemptState.FAILED, diagnostics, clock.wall());
    application.noteFailure(counted);
    ledger.append(attempt.fact(counted));
    followFailure(application);
  }

  /** Starts the next attempt, or fails the application. */
  void followFailure(Application application) {
    String limit = limitReached(application);
    if (limit != null) {
      String why = application.lastFailure + "\n" + limit;
      end(application, ApplicationState.FAILED, FinalStatus.FAILED, why, "");
      return;
    }
    if (application.state() == ApplicationState.RUNNING) {
      application.moveTo(ApplicationState.ACCEPTED);
    }
    publish(application);
    agenda.after(pauseAfter(application.failedLaunches), () -> retry(application));
  }

  /** Ends the grace that an unregistered master has to exit in. */
  void stopWaitingFor(Attempt attempt) {
    if (attempt.state() == AttemptState.FINISHING) {
      attempt.end(AttemptState.FINISHED, "", clock.wall());
      remove(attempt.application);
    }
  }

  int maxAttempts(Application application) {
    return application.submission.unmanaged()
        ? 1
        : Math.min(askedAttempts(application), settings.mostAttempts());
  }

  void publish(Application application) {
    ApplicationReport report = application.report();
    AttemptReport attempt = application.attempt().report();
    feed.post(model -> model.update(report, attempt));
  }

  /** The first failures cost no time, for the next node is likely to be sound. */
  static long pauseAfter(int failedLaunches) {
    return failedLaunches < 3 ? 0 : Math.min(10_000, 250L << Math.min(failedLaunches - 3, 8));
  }

  private long[] masterSize(Submission submission, String queue) {
    long[] size = cluster.types.amounts(submission.masterResource());
    try {
      scheduler.normalize(size, queue);
    } catch (RefusedException e) {
      throw new HeddleException(
          Kind.INVALID, "the ApplicationMaster's container is refused: " + e.getMessage(), e);
    }
    return size;
  }

  private void killIfDue(int number, long deadline) {
    Application application = live.get(number);
    if (application != null && application.deadline == deadline) {
      var unused = kill(application, "The application is killed because its lifetime has run out.");
    }
  }

  private void retry(Application application) {
    if (application.outcome == null) {
      application.nextAttempt(clock.wall());
      saveAttempt(application.attempt());
    }
  }

  void saveAttempt(Attempt attempt) {
    ledger.append(attempt.fact(false), () -> attemptSaved(attempt));
  }

  private void attemptSaved(Attempt attempt) {
    Application application = attempt.application;
    if (application.state() == ApplicationState.SUBMITTED) {
      application.moveTo(ApplicationState.ACCEPTED);
      log.info("{} accepted from {} into {}", application.id, application.user, application.queue);
    }
    if (attempt.isLive()) {
      start(attempt);
    }
    publish(application);
    application.saved.complete(application.id);
  }

  void start(Attempt attempt) {
    Application application = attempt.application;
    attempt.moveTo(AttemptState.SUBMITTED);
    try {
      scheduler.startAttempt(application.number(), attempt.id.attempt(), application.masterSize);
    } catch (RefusedException e) {
      fail(attempt, "its ApplicationMaster could not be queued: " + e.getMessage(), true);
      return;
    }
    if (application.masterSize == null) {
      attempt.moveTo(AttemptState.LAUNCHED);
      application.launchTime = clock.wall();
    } else {
      attempt.moveTo(AttemptState.SCHEDULED);
    }
  }

  private int askedAttempts(Application application) {
    int asked = application.submission.maxAttempts();
    return asked == 0 ? settings.defaultAttempts() : asked;
  }

  private @Nullable String limitReached(Application application) {
    if (application.submission.unmanaged()) {
      return "An unmanaged ApplicationMaster has only one attempt.";
    }
    int allowed = maxAttempts(application);
    if (application.countedFailures.size() >= allowed) {
      int asked = askedAttempts(application);
      return "The application has used its "
          + (allowed == 1 ? "one attempt" : allowed + " attempts")
          + (asked > allowed
              ? "; it asked for "
                  + asked
                  + ", which is above "
                  + ClusterSettings.AM_GLOBAL_MAX_ATTEMPTS.key()
                  + "."
              : ".");
    }
    if (application.failedLaunches >= MAX_FAILED_LAUNCHES) {
      return MAX_FAILED_LAUNCHES
          + " launches in a row have failed; check that the ResourceManager can reach the nodes"
          + " by the names in "
          + NodeSettings.HOSTNAME.key()
          + ".";
    }
    return application.attempt().id.attempt() >= MAX_ATTEMPTS
        ? "No application may have more than " + MAX_ATTEMPTS + " attempts, whatever ended them."
        : null;
  }

  private void end(
      Application application,
      ApplicationState state,
      FinalStatus status,
      String diagnostics,
      String trackingUrl) {
    String url = trackingUrl.isEmpty() ? application.attempt().trackingUrl : trackingUrl;
    Outcome outcome = new Outcome(state, status, diagnostics, url, clock.wall());
    application.outcome = outcome;
    ledger.append(
        new Fact.ApplicationEnded(application.report(state)), () -> ended(application, outcome));
  }

  private void ended(Application application, Outcome outcome) {
    application.moveTo(outcome.state());
    log.info("{} is {}, with status {}", application.id, outcome.state(), outcome.finalStatus());
    Attempt attempt = application.attempt();
    if (outcome.state() == ApplicationState.FINISHED) {
      attempt.moveTo(AttemptState.FINISHING);
      scheduler.finishAttempt(application.number());
      publish(application);
      Objects.requireNonNull(attempt.channel).unregistered();
      boolean running = attempt.container != null && !attempt.containerGone;
      agenda.after(running ? settings.finishGrace() : 0, () -> stopWaitingFor(attempt));
    } else {
      remove(application);
    }
    application.ended.complete(outcome.state());
  }

  private void remove(Application application) {
    scheduler.removeApplication(application.number());
    live.remove(application.number());
    liveByUser.computeIfPresent(application.user, (user, count) -> count == 1 ? null : count - 1);
    nodes.announceEnd(application.number(), application.nodes);
    publish(application);
  }
}
