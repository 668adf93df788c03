package dev.heddle.core;

import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** An attempt's life in the scheduler: its master's container, its silence and its end. */
final class Attempts {
  private final State state;

  Attempts(State state) {
    this.state = state;
  }

  void start(Application application, int attempt, long @Nullable [] resources) {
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
    boolean first = application.attempt == 0;
    if (resources == null) {
      watchMaster(application);
    } else {
      // A queue's limit may have been lowered since, and must not fail a retry.
      long[] size =
          first
              ? state.requests.normalized(resources, application.queue).clone()
              : state.requests.normalized(resources).clone();
      state.requests.requestMaster(application, size);
      state.exclusions.avoidFormerNodes(application, size);
      application.masterSize = first ? size : application.masterSize;
    }
    application.attempt = attempt;
    application.attemptRunning = true;
    application.lastSequence = 0;
    if (first) {
      state.admission.enter(application);
    }
  }

  /** An attempt that was admitted, and had its master, under an earlier scheduler. */
  void resume(Application application, int attempt, long @Nullable [] masterSize) {
    if (application.attempt != 0 || attempt < 1 || attempt > ContainerTable.MAX_ATTEMPT) {
      throw new RefusedException("attempt " + attempt + " cannot be resumed");
    }
    application.masterSize = masterSize == null ? null : masterSize.clone();
    application.attempt = attempt;
    application.attemptRunning = true;
    // Frameworks take the first for the master's.
    application.lastSequence = 1;
    application.admitted = true;
    state.admission.enter(application);
    watchMaster(application);
  }

  void masterPlaced(Application application, int node) {
    state.exclusions.masterPlaced(application, node);
    watchMaster(application);
  }

  void end(Application application, StopReason reason, boolean spareMaster) {
    ContainerTable table = state.containerTable;
    state.containers.forEach(application, row -> table.telling(row, ContainerTable.SILENT));
    state.masters.discard(application, false);
    close(application, reason, container -> spareMaster && table.isMaster(container));
  }

  /** Ends the attempt, and leaves its running containers, and the news of them, to the next. */
  void handOver(Application application) {
    ContainerTable table = state.containerTable;
    IntPredicate kept =
        container ->
            table.telling(container) == ContainerTable.GRANT_SENT
                && !table.isMaster(container)
                && table.state(container) != ContainerTable.GRANTED
                && !table.isStopping(container);
    state.containers.forEach(
        application,
        container -> {
          if (!kept.test(container)) {
            table.telling(container, ContainerTable.SILENT);
          }
        });
    state.masters.discard(application, true);
    close(application, StopReason.ATTEMPT_ENDED, kept);
  }

  private void close(Application application, StopReason reason, IntPredicate spared) {
    application.attemptRunning = false;
    Timers.cancel(application.masterTimer);
    application.forEachAsk(state.asks::cancel);
    state.exclusions.attemptEnded(application);
    state.containers.forEach(
        application,
        container -> {
          if (!spared.test(container)) {
            state.containers.stop(application, container, reason);
          }
        });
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
    state.listener.masterExpired(application.number);
    return Timeouts.NEVER;
  }

  private long silenceDeadline(Application application) {
    return Timeouts.after(application.masterLastHeard, state.timeouts.masterExpiry());
  }
}
