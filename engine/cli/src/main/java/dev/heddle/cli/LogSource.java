package dev.heddle.cli;

import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.config.FileSettings;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.internal.GatheredLogs;
import dev.heddle.protocol.internal.HttpCaller;
import dev.heddle.protocol.internal.LogChunk;
import dev.heddle.protocol.internal.LogCursor;
import dev.heddle.protocol.internal.NodeCaller;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** One node's logs of one application: from the node, or else as the ResourceManager has them. */
final class LogSource {
  private static final Duration CALL_TIMEOUT = Duration.ofSeconds(10);

  private final NodeCaller node;
  private final HttpCaller resourceManager;

  /** Once the node has failed, gathered logs are tried first, which saves waiting for it again. */
  private boolean nodeFailed;

  LogSource(ClusterAccess access, NodeId node) {
    this.node = new NodeCaller(node, access.credential()).withTimeout(CALL_TIMEOUT);
    resourceManager = access.resourceManager().withTimeout(CALL_TIMEOUT);
  }

  /** What to say of a chunk's missing bytes. */
  static String describeCut(long bytes) {
    return bytes + " bytes were cut here, as the log outgrew " + FileSettings.LOG_FILE_MB;
  }

  /** As {@link NodeCaller#logs}. */
  List<LogChunk> read(List<LogCursor> cursors, Duration wait) {
    List<LogChunk> chunks = nodeFailed ? gathered(cursors) : List.of();
    if (chunks.isEmpty()) {
      try {
        return withGathered(node.logs(cursors, wait));
      } catch (HeddleException e) {
        nodeFailed = true;
        chunks = gathered(cursors);
        if (chunks.isEmpty()) {
          throw e;
        }
      }
    }
    // The node may yet return with the others.
    return chunks.stream()
        .map(chunk -> isAbsent(chunk) ? LogChunk.empty(chunk.next(), LogChunk.State.OPEN) : chunk)
        .toList();
  }

  private List<LogChunk> withGathered(List<LogChunk> chunks) {
    List<LogCursor> absent =
        chunks.stream().filter(LogSource::isAbsent).map(LogChunk::next).toList();
    Iterator<LogChunk> found = gathered(absent).iterator();
    List<LogChunk> merged = new ArrayList<>();
    for (LogChunk chunk : chunks) {
      merged.add(isAbsent(chunk) && found.hasNext() ? found.next() : chunk);
    }
    return merged;
  }

  /** A chunk for each cursor, or no chunks if none of the files is there. */
  private List<LogChunk> gathered(List<LogCursor> cursors) {
    if (cursors.isEmpty()) {
      return List.of();
    }
    try {
      List<LogChunk> chunks =
          new GatheredLogs(resourceManager, cursors.get(0).container().applicationId())
              .read(cursors);
      return chunks.stream().allMatch(LogSource::isAbsent) ? List.of() : chunks;
    } catch (HeddleException e) {
      return List.of();
    }
  }

  private static boolean isAbsent(LogChunk chunk) {
    return chunk.state() == LogChunk.State.ABSENT;
  }
}
