package dev.heddle.resourcemanager;

import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.internal.AttemptReport;
import dev.heddle.protocol.internal.AttemptState;
import org.jspecify.annotations.Nullable;

/** One try at running an application's master. */
final class Attempt {
  final Application application;
  final AttemptId id;
  final AskTimer askTimer = new AskTimer();
  private final long startTime;

  @Nullable ContainerId container;
  @Nullable Node node;
  boolean containerGone;

  /** Set when its master registers. */
  @Nullable MasterChannel channel;

  String host = "";
  int rpcPort = -1;
  String trackingUrl = "";
  float progress;

  /** By the scheduler's clock. */
  long lastHeard;

  /** How many containers of earlier epochs its master has said that it holds. */
  int claims;

  private AttemptState state = AttemptState.NEW;
  private String diagnostics = "";
  private long finishTime;

  Attempt(Application application, AttemptId id, long startTime) {
    this.application = application;
    this.id = id;
    this.startTime = startTime;
  }

  AttemptState state() {
    return state;
  }

  /** Whether it may still register, ask, finish or fail. */
  boolean isLive() {
    return !state.isFinal() && application.outcome == null;
  }

  /** Whether its master's own call decided the application's outcome, committed or not. */
  boolean hasUnregistered() {
    Outcome outcome = application.outcome;
    return outcome != null
        && outcome.state() == ApplicationState.FINISHED
        && state != AttemptState.FAILED;
  }

  void moveTo(AttemptState next) {
    boolean stopped = next == AttemptState.FAILED || next == AttemptState.KILLED;
    boolean legal =
        switch (state) {
          case NEW -> stopped || next == AttemptState.SUBMITTED;
          case SUBMITTED ->
              stopped || next == AttemptState.SCHEDULED || next == AttemptState.LAUNCHED;
          case SCHEDULED -> stopped || next == AttemptState.ALLOCATED;
          case ALLOCATED -> stopped || next == AttemptState.LAUNCHED;
          case LAUNCHED -> stopped || next == AttemptState.RUNNING;
          case RUNNING -> stopped || next == AttemptState.FINISHING;
          case FINISHING -> next == AttemptState.FINISHED;
          case FINISHED, FAILED, KILLED -> false;
        };
    if (!legal) {
      throw new IllegalStateException(id + " cannot go from " + state + " to " + next);
    }
    state = next;
  }

  void end(AttemptState last, String why, long time) {
    moveTo(last);
    diagnostics = why;
    finishTime = time;
    if (node != null) {
      node.masters.remove(this);
    }
    if (channel != null) {
      channel.ended();
    }
  }

  Fact fact(boolean counted) {
    return new Fact.AttemptChanged(
        report(), host, rpcPort, trackingUrl, counted, application.launchTime);
  }

  AttemptReport report() {
    return AttemptReport.builder(id)
        .state(state)
        .masterContainer(container)
        .masterNode(node == null ? null : node.id)
        .diagnostics(diagnostics)
        .startTime(startTime)
        .finishTime(finishTime)
        .build();
  }
}
