package dev.heddle.nodemanager;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.runtime.Halt;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes what has had its day, in the order asked, on a thread of its own. */
final class Janitor implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Janitor.class);
  private static final long LONGEST_SWEEP_INTERVAL_SECONDS = 60;

  private final NodeFolders folders;
  private final LogGatherer gatherer;
  private final GatewayHost gateway;
  private final long retainSeconds;
  private final Clock clock;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(Halt.threads("nm-janitor"));

  Janitor(
      NodeFolders folders,
      LogGatherer gatherer,
      GatewayHost gateway,
      long retainSeconds,
      Clock clock) {
    this.gatherer = gatherer;
    this.gateway = gateway;
    this.folders = folders;
    this.retainSeconds = retainSeconds;
    this.clock = clock;
    long interval = Math.max(1, Math.min(retainSeconds, LONGEST_SWEEP_INTERVAL_SECONDS));
    var unused =
        thread.scheduleWithFixedDelay(
            Halt.guarded(this::expireLogs), 1, interval, TimeUnit.SECONDS);
  }

  void removeContainer(ContainerId id) {
    run(
        () -> {
          FileTrees.delete(folders.script(id));
          for (Path application : folders.localFolders(id.applicationId())) {
            FileTrees.delete(application.resolve(id.toString()));
          }
        });
  }

  void removeRecord(ContainerId id) {
    run(() -> FileTrees.delete(folders.record(id)));
  }

  void removeApplication(ApplicationId id) {
    gatherer.gather(id);
    gateway.applicationEnded(id);
    run(() -> removeApplication(folders, id, clock));
  }

  /** Removes the files of an application that has no container, and starts its logs' retention. */
  static void removeApplication(NodeFolders folders, ApplicationId id, Clock clock) {
    for (Path logs : folders.logFolders(id)) {
      if (Files.exists(logs) && !logs.toFile().setLastModified(clock.millis())) {
        log.warn("Cannot set the time of {}, so it may expire early", logs);
      }
    }
    folders.localFolders(id).forEach(FileTrees::delete);
  }

  /** Runs a task after all that was asked before it. */
  void run(Runnable task) {
    thread.execute(Halt.guarded(task));
  }

  private void expireLogs() {
    Set<ApplicationId> ended = folders.applicationsWithOnlyLogs();
    ended.removeIf(id -> gatherer.isPending(id) || gateway.needsLogsOf(id));
    for (ApplicationId id : ended) {
      for (Path logs : folders.logFolders(id)) {
        if ((clock.millis() - logs.toFile().lastModified()) / 1000 >= retainSeconds) {
          FileTrees.delete(logs);
        }
      }
    }
  }

  /** Finishes the deletions asked for. */
  @Override
  public void close() {
    CompletableFuture<@Nullable Void> drained = new CompletableFuture<>();
    run(() -> drained.complete(null));
    drained.join();
    thread.shutdown();
  }
}
