package dev.heddle.resourcemanager;

import dev.heddle.config.ClusterSettings;
import dev.heddle.core.ContainerView;
import dev.heddle.core.Scheduler;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.internal.AttemptState;
import dev.heddle.protocol.internal.ContainerToken;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An ApplicationMaster's life: its container, launch, registration, silence and exit. */
final class Masters {
  private final Cluster cluster;
  private final Scheduler scheduler;
  private final Ledger ledger;
  private final Clock clock;
  private final Agenda agenda;
  private final Feed feed;
  private final long suspectNodeTimeout;
  private final long expiry;
  private final Applications applications;
  private final Nodes nodes;
  private final MasterLauncher launcher;

  Masters(Context context, Applications applications, Nodes nodes, MasterLauncher launcher) {
    this.cluster = context.cluster();
    this.scheduler = context.scheduler();
    this.ledger = context.ledger();
    this.clock = context.clock();
    this.agenda = context.agenda();
    this.feed = context.feed();
    this.suspectNodeTimeout = context.settings().suspectNodeTimeout();
    this.expiry = context.settings().timeouts().masterExpiry();
    this.applications = applications;
    this.nodes = nodes;
    this.launcher = launcher;
  }

  // From the scheduler, which takes no command during these calls.

  void containerGranted(Attempt attempt, Node node, ContainerView granted) {
    Application application = attempt.application;
    ContainerId id = cluster.containerId(attempt.id, granted.sequence());
    attempt.moveTo(AttemptState.ALLOCATED);
    attempt.container = id;
    attempt.node = node;
    attempt.lastHeard = clock.now();
    node.masters.add(attempt);
    applications.publish(application);
    ContainerToken token =
        new ContainerToken(
            id,
            node.id,
            application.user,
            granted.priority(),
            granted.requestId(),
            Arrays.stream(application.masterSize).boxed().toList(),
            true,
            clock.wallAt(granted.startDeadline()));
    ledger.append(attempt.fact(false), () -> launch(attempt, token));
  }

  void containerCompleted(ContainerView container) {
    Attempt attempt = applications.findAttempt(container.application(), container.attempt());
    if (attempt == null) {
      return;
    }
    attempt.containerGone = true;
    int status = container.exitStatus();
    String why =
        "its ApplicationMaster's "
            + attempt.container
            + " on "
            + nodes.get(container.node()).id
            + " ended with exit status "
            + status
            + " before it unregistered"
            + (container.diagnostics().isEmpty() ? "" : ": " + container.diagnostics());
    agenda.soon(
        () -> {
          applications.stopWaitingFor(attempt);
          applications.fail(attempt, why, isOwnFault(status));
        });
  }

  void expired(Attempt attempt) {
    String why =
        "its ApplicationMaster was not heard for "
            + expiry
            + " ms ("
            + ClusterSettings.AM_EXPIRY.key()
            + ")";
    // A master is heard through its node, so it is not to blame when that is silent.
    boolean counted = attempt.node == null || !attempt.node.suspect;
    agenda.soon(() -> applications.fail(attempt, why, counted));
  }

  void nodeSuspected(Node node) {
    if (!node.masters.isEmpty()) {
      long since = node.suspectSince;
      agenda.after(suspectNodeTimeout, () -> leaveIfStillSuspect(node, since));
    }
  }

  // From the master, whose attempt is live.

  void register(
      Attempt attempt, MasterChannel channel, String host, int rpcPort, String trackingUrl) {
    if (attempt.state() == AttemptState.ALLOCATED) {
      // The master was quicker than its node's answer.
      launched(attempt);
    }
    boolean resumed = attempt.state() == AttemptState.RUNNING && attempt.channel == null;
    if (attempt.state() != AttemptState.LAUNCHED && !resumed) {
      throw new HeddleException(
          Kind.CONFLICT,
          attempt.id
              + (attempt.state() == AttemptState.RUNNING
                  ? " is already registered"
                  : " cannot register before it is launched"));
    }
    if (rpcPort < -1 || rpcPort > 65535) {
      throw new HeddleException(
          Kind.INVALID, "the RPC port must be from 0 to 65535, or -1 for none, not " + rpcPort);
    }
    heard(attempt, 0);
    attempt.channel = channel;
    attempt.host = host;
    attempt.rpcPort = rpcPort;
    attempt.trackingUrl = trackingUrl;
    if (!resumed) {
      attempt.moveTo(AttemptState.RUNNING);
      attempt.application.moveTo(ApplicationState.RUNNING);
    }
    ledger.append(attempt.fact(false));
    attempt.application.lastFailure = "";
    applications.publish(attempt.application);
  }

  /** Refuses an event that was never sent. */
  void heard(Attempt attempt, long lastEventSeen) {
    scheduler.acknowledge(attempt.application.number(), lastEventSeen);
    attempt.lastHeard = clock.now();
  }

  /** Like YARN, takes a figure outside 0 to 1 as the nearest one inside. */
  void progress(Attempt attempt, float reported) {
    float progress = reported > 0 ? Math.min(1, reported) : 0;
    if (progress != attempt.progress) {
      attempt.progress = progress;
      feed.progress(attempt.application.number(), progress);
    }
  }

  private void launch(Attempt attempt, ContainerToken token) {
    if (!attempt.isLive()) {
      return;
    }
    Application application = attempt.application;
    launcher.launch(
        token,
        Objects.requireNonNull(application.submission.masterLaunch()),
        Map.of(
            "MAX_APP_ATTEMPTS", Integer.toString(applications.maxAttempts(application)),
            "APP_SUBMIT_TIME_ENV", Long.toString(application.startTime)),
        failure -> launchAnswered(attempt, failure));
  }

  private void launchAnswered(Attempt attempt, @Nullable HeddleException failure) {
    if (!attempt.isLive() || attempt.state() != AttemptState.ALLOCATED) {
      return;
    }
    if (failure == null) {
      launched(attempt);
      return;
    }
    boolean counted = failure.kind() == Kind.INVALID || failure.kind() == Kind.TOO_LARGE;
    attempt.application.failedLaunches++;
    String why = "its ApplicationMaster could not be launched: " + Texts.cut(failure.getMessage());
    applications.fail(attempt, why, counted);
  }

  private void launched(Attempt attempt) {
    Application application = attempt.application;
    attempt.moveTo(AttemptState.LAUNCHED);
    application.failedLaunches = 0;
    if (application.launchTime == 0) {
      application.launchTime = clock.wall();
    }
    applications.publish(application);
  }

  /**
   * A master that is silent along with its node does not wait for the node to expire. But if every
   * node is silent, the fault is more likely here, and there is nowhere to move to.
   */
  private void leaveIfStillSuspect(Node node, long since) {
    if (!node.suspect || node.suspectSince != since) {
      return;
    }
    if (nodes.anyHeardThroughout(suspectNodeTimeout)) {
      for (Attempt attempt : List.copyOf(node.masters)) {
        if (clock.now() - attempt.lastHeard >= suspectNodeTimeout) {
          String key = ClusterSettings.AM_SUSPECT_NODE_TIMEOUT.key();
          String why = "its ApplicationMaster's node " + node.id + " fell silent (" + key + ")";
          applications.fail(attempt, why, false);
        }
      }
    }
    nodeSuspected(node);
  }

  private static boolean isOwnFault(int exitStatus) {
    return exitStatus != ExitStatus.ABORTED
        && exitStatus != ExitStatus.PREEMPTED
        && exitStatus != ExitStatus.DISKS_FAILED
        && exitStatus != ExitStatus.KILLED_BY_RESOURCEMANAGER;
  }
}
