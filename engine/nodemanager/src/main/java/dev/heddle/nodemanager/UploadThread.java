package dev.heddle.nodemanager;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.runtime.Halt;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Sends ended applications' logs somewhere, one at a time, and tries each for a day. */
final class UploadThread implements AutoCloseable {
  private static final long LONGEST_PAUSE_SECONDS = 60;
  private static final Duration GIVE_UP = Duration.ofDays(1);
  private static final Duration FAREWELL = Duration.ofSeconds(5);

  /** One application's. */
  interface Upload {
    /** Returns false to be tried again, which the last try must not. */
    boolean attempt(boolean first, boolean last);
  }

  private final Set<ApplicationId> pending = ConcurrentHashMap.newKeySet();
  private final ScheduledThreadPoolExecutor thread;

  UploadThread(String name) {
    thread =
        new ScheduledThreadPoolExecutor(
            1, Halt.threads(name), new ThreadPoolExecutor.DiscardPolicy());
    thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
  }

  void start(ApplicationId id, Upload upload) {
    pending.add(id);
    schedule(id, upload, System.nanoTime(), 0);
  }

  /** Whether the node's copy must not expire yet. */
  boolean isPending(ApplicationId id) {
    return pending.contains(id);
  }

  /** Runs a chore between the uploads. */
  void every(long seconds, Runnable chore) {
    var unused = thread.scheduleWithFixedDelay(Halt.guarded(chore), 1, seconds, TimeUnit.SECONDS);
  }

  boolean isClosed() {
    return thread.isShutdown();
  }

  /** Waits a little for what is under way. The next NodeManager sends the rest. */
  @Override
  public void close() {
    if (!pending.isEmpty()) {
      CompletableFuture.runAsync(() -> {}, thread)
          .completeOnTimeout(null, FAREWELL.toMillis(), TimeUnit.MILLISECONDS)
          .join();
    }
    thread.shutdown();
  }

  private void schedule(ApplicationId id, Upload upload, long began, long pauseSeconds) {
    Runnable attempt =
        () -> {
          if (upload.attempt(pauseSeconds == 0, System.nanoTime() - began > GIVE_UP.toNanos())) {
            pending.remove(id);
          } else {
            schedule(
                id, upload, began, Math.max(1, Math.min(2 * pauseSeconds, LONGEST_PAUSE_SECONDS)));
          }
        };
    var unused = thread.schedule(Halt.guarded(attempt), pauseSeconds, TimeUnit.SECONDS);
  }
}
