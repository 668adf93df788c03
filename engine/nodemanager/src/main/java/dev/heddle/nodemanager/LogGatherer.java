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
import dev.heddle.runtime.LogFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends an ended application's logs to the ResourceManager, so that they outlive this node. */
final class LogGatherer implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(LogGatherer.class);

  /** In an application's log folder, once there is nothing more to send. */
  private static final String DONE = ".gathered";

  private static final int BATCH_BYTES = 2 << 20;
  private static final int BATCH_CHUNKS = 1000;

  private final NodeFolders folders;
  private final LogReader logs;
  private final HttpCaller resourceManager;
  private final boolean enabled;
  private final UploadThread thread = new UploadThread("nm-gather");

  /** Takes up what an earlier NodeManager had not sent. */
  LogGatherer(Config config, NodeFolders folders, LogReader logs, HttpCaller resourceManager) {
    this.folders = folders;
    this.logs = logs;
    this.resourceManager = resourceManager;
    enabled =
        config.get(FileSettings.GATHER_LOGS)
            && config.get(ClusterSettings.RM_HTTP_ADDRESS).port() != 0;
    for (ApplicationId id : folders.applicationsWithOnlyLogs()) {
      if (folders.logFolders(id).stream().noneMatch(folder -> Files.exists(folder.resolve(DONE)))) {
        gather(id);
      }
    }
  }

  /** Whether the node's copy is still the only one, and so must not expire. */
  boolean isPending(ApplicationId id) {
    return thread.isPending(id);
  }

  void gather(ApplicationId id) {
    if (enabled) {
      thread.start(id, new Sending(id));
    }
  }

  @Override
  public void close() {
    thread.close();
  }

  /** After a failure it goes on from the last batch that was taken. */
  private final class Sending implements UploadThread.Upload {
    private final ApplicationId application;

    private final Map<Path, Long> sent = new HashMap<>();
    private final Map<Path, Long> inBatch = new HashMap<>();
    private final List<LogChunk> batch = new ArrayList<>();
    private int batchBytes;

    Sending(ApplicationId application) {
      this.application = application;
    }

    @Override
    public boolean attempt(boolean first, boolean last) {
      try {
        sendAll();
      } catch (HeddleException e) {
        boolean hopeless = e.kind() == Kind.TOO_LARGE || last;
        if (hopeless || (first && e.kind() != Kind.UNAVAILABLE)) {
          log.warn(
              "Cannot gather the logs of {}: {}{}",
              application,
              e.getMessage(),
              hopeless ? "" : "; the node keeps trying");
        }
        if (!hopeless) {
          return false;
        }
      }
      for (Path folder : folders.logFolders(application)) {
        try {
          Files.createFile(folder.resolve(DONE));
        } catch (IOException e) {
          // The application never used this disk. At worst, a restarted node sends it all again.
        }
      }
      return true;
    }

    private void sendAll() {
      batch.clear();
      inBatch.clear();
      batchBytes = 0;
      for (ContainerId id : folders.containerLogFolders(application).keySet()) {
        logs.finishedFiles(id).forEach(file -> send(id, file));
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
      if (thread.isClosed()) {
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
