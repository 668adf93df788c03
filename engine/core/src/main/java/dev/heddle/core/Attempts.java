package dev.heddle.core;

import org.jspecify.annotations.Nullable;

/** An attempt's life in the scheduler: its master's container, its silence and its end. */
final class Attempts {
  private final State state;
  private final Asks asks;
  private final Exclusions exclusions;
  private final MasterOutbox masters;
  private final Containers containers;

  Attempts(
      State state, Asks asks, Exclusions exclusions, MasterOutbox masters, Containers containers) {
    this.state = state;
    this.asks = asks;
    this.exclusions = exclusions;
    this.masters = masters;
    this.containers = containers;
  }

  void start(Application application, int attempt, long @Nullable [] masterSize) {
    if (application.attemptRunning
        || attempt <= application.attempt
        || attempt > ContainerTable.MAX_ATTEMPT) {
      throw new RefusedException(
          "attempt %d cannot follow attempt %d%s"
              .formatted(
                  attempt,
                  application.attempt,
                  application.attemptRunning ? ", which has not ended" : ""));
    }
    if (masterSize == null) {
      watchMaster(application);
    } else {
      asks.requestMaster(application, masterSize);
      exclusions.avoidFormerNodes(application, masterSize);
    }
    application.attempt = attempt;
    application.attemptRunning = true;
    application.lastSequence = 0;
  }

  void masterPlaced(Application application, int node) {
    exclusions.masterPlaced(application, node);
    watchMaster(application);
  }

  void end(Application application, StopReason reason, boolean spareMaster) {
    application.attemptRunning = false;
    Timers.cancel(application.masterTimer);
    masters.discard(application);
    asks.cancelAll(application);
    exclusions.attemptEnded(application);
    ContainerTable table = state.containers;
    for (var rows = application.containers.values().iterator(); rows.hasNext(); ) {
      int container = (int) rows.nextValue();
      table.telling(container, ContainerTable.SILENT);
      if (!(spareMaster && table.isMaster(container))) {
        containers.stop(application, container, reason);
      }
    }
  }

  private void watchMaster(Application application) {
    application.masterLastHeard = state.timers.now();
    application.masterTimer =
        state.timers.start(silenceDeadline(application), () -> checkSilence(application));
  }

  private long checkSilence(Application application) {
    long deadline = silenceDeadline(application);
    if (state.timers.now() < deadline) {
      return deadline;
    }
    state.listener.masterExpired(application.number());
    return Timeouts.NEVER;
  }

  private long silenceDeadline(Application application) {
    return Timeouts.after(application.masterLastHeard, state.timeouts.masterExpiry());
  }
}
