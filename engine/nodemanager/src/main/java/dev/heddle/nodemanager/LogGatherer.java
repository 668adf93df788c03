package dev.heddle.nodemanager;

import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.FileSettings;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.internal.GatheredLogs;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.LogChunk;
import dev.heddle.protocol.internal.LogCursor;
import dev.heddle.runtime.Halt;
import dev.heddle.runtime.LogFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends an ended application's logs to the ResourceManager, so that they outlive this node. */
final class LogGatherer implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(LogGatherer.class);

  /** In an application's log folder, once there is nothing more to send. */
  private static final String DONE = ".gathered";

  private static final int BATCH_BYTES = 2 << 20;
  private static final int BATCH_CHUNKS = 1000;
  private static final long LONGEST_PAUSE_SECONDS = 60;
  private static final Duration GIVE_UP = Duration.ofDays(1);
  private static final Duration FAREWELL = Duration.ofSeconds(5);

  private final NodeFolders folders;
  private final LogReader logs;
  private final HttpCaller resourceManager;
  private final boolean enabled;
  private final Set<ApplicationId> pending = ConcurrentHashMap.newKeySet();
  private final ScheduledThreadPoolExecutor thread =
      new ScheduledThreadPoolExecutor(
          1, Halt.threads("nm-gather"), new ThreadPoolExecutor.DiscardPolicy());

  /** Takes up what an earlier NodeManager had not sent. */
  LogGatherer(Config config, NodeFolders folders, LogReader logs, HttpCaller resourceManager) {
    this.folders = folders;
    this.logs = logs;
    this.resourceManager = resourceManager;
    enabled =
        config.get(FileSettings.GATHER_LOGS)
            && config.get(ClusterSettings.RM_HTTP_ADDRESS).port() != 0;
    thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    Set<ApplicationId> ended = folders.applicationsWithLogs();
    ended.removeAll(folders.applicationsWithFiles());
    for (ApplicationId id : ended) {
      if (folders.logFolders(id).stream().noneMatch(folder -> Files.exists(folder.resolve(DONE)))) {
        gather(id);
      }
    }
  }

  /** Whether the node's copy is still the only one, and so must not expire. */
  boolean isPending(ApplicationId id) {
    return pending.contains(id);
  }

  void gather(ApplicationId id) {
    if (enabled) {
      pending.add(id);
      thread.execute(Halt.guarded(new Upload(id)));
    }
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

  /** After a failure it goes on from the last batch that was taken. */
  private final class Upload implements Runnable {
    private final ApplicationId application;
    private final long began = System.nanoTime();
    private final Map<Path, Long> sent = new HashMap<>();
    private final Map<Path, Long> inBatch = new HashMap<>();
    private final List<LogChunk> batch = new ArrayList<>();
    private int batchBytes;
    private long pauseSeconds = 1;

    Upload(ApplicationId application) {
      this.application = application;
    }

    @Override
    public void run() {
      try {
        sendAll();
      } catch (HeddleException e) {
        boolean hopeless =
            e.kind() == Kind.TOO_LARGE || System.nanoTime() - began > GIVE_UP.toNanos();
        if (hopeless || (pauseSeconds == 1 && e.kind() != Kind.UNAVAILABLE)) {
          log.warn(
              "Cannot gather the logs of {}: {}{}",
              application,
              e.getMessage(),
              hopeless ? "" : "; the node keeps trying");
        }
        if (!hopeless) {
          var unused = thread.schedule(Halt.guarded(this), pauseSeconds, TimeUnit.SECONDS);
          pauseSeconds = Math.min(2 * pauseSeconds, LONGEST_PAUSE_SECONDS);
          return;
        }
      }
      for (Path folder : folders.logFolders(application)) {
        try {
          Files.createFile(folder.resolve(DONE));
        } catch (IOException e) {
          // The application never used this disk. At worst, a restarted node sends it all again.
        }
      }
      pending.remove(application);
    }

    private void sendAll() {
      batch.clear();
      inBatch.clear();
      batchBytes = 0;
      for (Path root : folders.logFolders(application)) {
        for (String name : FileTrees.names(root)) {
          try {
            ContainerId id = ContainerId.parse(name);
            if (id.applicationId().equals(application)) {
              logs.finishedFiles(id).forEach(file -> send(id, file));
            }
          } catch (IllegalArgumentException e) {
            // Not a container's folder.
          }
        }
      }
      flush();
    }

    private void send(ContainerId id, LogFile file) {
      long offset = sent.getOrDefault(file.path(), 0L);
      LogCursor cursor = new LogCursor(id, String.valueOf(file.path().getFileName()), offset);
      try {
        long size = file.size();
        boolean ended = offset == Long.MAX_VALUE;
        while (!ended) {
          LogChunk chunk = file.read(cursor, BATCH_BYTES, size, true);
          ended = chunk.state() == LogChunk.State.ENDED;
          if (!ended && chunk.next().equals(cursor) && file.size() < size) {
            throw new IOException("it shrank while it was being read");
          }
          cursor = chunk.next();
          batch.add(chunk);
          inBatch.put(file.path(), ended ? Long.MAX_VALUE : cursor.offset());
          batchBytes += chunk.data().length;
          if (batchBytes >= BATCH_BYTES || batch.size() >= BATCH_CHUNKS) {
            flush();
          }
        }
      } catch (IOException e) {
        log.warn("Cannot gather a log of {}: {}", id, Diagnostics.describe(e));
      }
    }

    private void flush() {
      if (thread.isShutdown()) {
        throw new HeddleException(Kind.UNAVAILABLE, "the node is stopping");
      }
      if (!batch.isEmpty()) {
        new GatheredLogs(resourceManager, application).write(batch);
      }
      sent.putAll(inBatch);
      inBatch.clear();
      batch.clear();
      batchBytes = 0;
    }
  }
}
