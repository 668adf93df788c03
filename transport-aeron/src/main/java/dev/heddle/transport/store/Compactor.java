package dev.heddle.transport.store;

import io.aeron.archive.client.ArchiveException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.NavigableMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Bounds the log: writes a snapshot on a thread of its own, then deletes old segments. */
final class Compactor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Compactor.class);
  private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final StoreOptions options;
  private final Path file;
  private final byte[] key;
  private final Replica replica;
  private @Nullable CompletableFuture<Long> writing;
  private long writingPosition;
  private long snapshotPosition;
  private long snapshotSize;
  private long logStart;
  private long retryNanos = System.nanoTime();

  Compactor(StoreOptions options, Path data, byte[] key, Replica replica) throws IOException {
    this.options = options;
    this.key = key;
    this.replica = replica;
    file = data.resolve(StoreFolder.SNAPSHOT);
    snapshotPosition = replica.contents.position;
    snapshotSize = Files.exists(file) ? Files.size(file) : 0;
    NavigableMap<Long, Path> segments = LogFiles.segments(data);
    logStart = segments.isEmpty() ? 0 : segments.firstKey();
  }

  /** A member whose log ends before this cannot catch up from here. */
  long logStart() {
    return logStart;
  }

  void work(long now) {
    if (now - retryNanos < 0 || replica.termId() == Peers.NO_TERM) {
      return;
    }
    CompletableFuture<Long> written = writing;
    Contents contents = replica.contents;
    long start = LogFiles.segmentStart(snapshotPosition - options.snapshotBytes);
    try {
      if (written != null && written.isDone()) {
        writing = null;
        snapshotSize = written.join();
        snapshotPosition = writingPosition;
      } else if (start > logStart) {
        replica.purge(start);
        logStart = start;
      } else if (written == null
          && contents.isBetweenWrites()
          && contents.position - snapshotPosition
              >= Math.max(options.snapshotBytes, snapshotSize)) {
        Contents copy = contents.copy();
        writingPosition = copy.position;
        writing =
            CompletableFuture.supplyAsync(
                () -> write(copy), task -> new Thread(task, "heddle-store-snapshot").start());
      }
    } catch (CompletionException e) {
      LOG.warn("Cannot write {}, so the log grows: {}", file, String.valueOf(e.getCause()));
      retryNanos = now + 10 * RETRY_NANOS;
    } catch (ArchiveException e) {
      LOG.debug("The log cannot be purged yet", e);
      retryNanos = now + RETRY_NANOS;
    }
  }

  /** Waits for the snapshot, so that it cannot land in a folder that has since been replaced. */
  @Override
  public void close() {
    if (writing != null) {
      writing.exceptionally(failure -> 0L).join();
    }
  }

  private long write(Contents contents) {
    try {
      return Snapshot.write(contents, file, key);
    } catch (IOException e) {
      throw new CompletionException(e);
    }
  }
}
