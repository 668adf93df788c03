package dev.heddle.cli;

import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.JsonObject;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Tells the user why nothing of a job runs, once that has lasted a few seconds. */
final class WaitNotices {
  private static final long FIRST_MILLIS = 3_000;
  private static final long LONGEST_PAUSE_MILLIS = 30_000;

  private final Thread thread = new Thread(this::run, "heddle-run-why");
  private final HttpCaller resourceManager;
  private final ApplicationId id;
  private final LongSupplier idleMillis;
  private final Consumer<String> hopeless;
  private final Consumer<String> waiting;

  /** A reason goes to {@code hopeless} if no present node or limit could ever allow the ask. */
  WaitNotices(
      ClusterAccess access,
      ApplicationId id,
      LongSupplier idleMillis,
      Consumer<String> hopeless,
      Consumer<String> waiting) {
    this.resourceManager = access.resourceManager();
    this.id = id;
    this.idleMillis = idleMillis;
    this.hopeless = hopeless;
    this.waiting = waiting;
    thread.setDaemon(true);
  }

  void start() {
    thread.start();
  }

  void stop() {
    thread.interrupt();
  }

  private void run() {
    String told = "";
    long pause = FIRST_MILLIS;
    try {
      while (true) {
        Thread.sleep(pause);
        if (idleMillis.getAsLong() < FIRST_MILLIS) {
          pause = FIRST_MILLIS;
        } else {
          told = tell(told);
          pause = Math.min(LONGEST_PAUSE_MILLIS, pause * 3 / 2);
        }
      }
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
  }

  /** Speaks only of a cause other than the last, and returns the latest that was told. */
  private String tell(String told) {
    JsonObject why;
    try {
      why = AppCommand.why(resourceManager, id);
    } catch (HeddleException e) {
      // Following the application reports a ResourceManager that is away.
      return told;
    }
    String cause = why.string("cause");
    if (cause.equals("NOTHING") || cause.equals(told) || thread.isInterrupted()) {
      return told;
    }
    (cause.equals("UNSATISFIABLE") ? hopeless : waiting).accept(id + ": " + why.string("text"));
    return cause;
  }
}
