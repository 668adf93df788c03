package dev.heddle.nodemanager;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.internal.ContainerToken;
import dev.heddle.runtime.StartException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The containers that may not start here again, and the applications that have ended, each kept
 * until its tokens have expired. A journal of {@code id time} lines carries them across a restart.
 * Times are the ResourceManager's.
 */
final class SpentIds implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(SpentIds.class);
  private static final StoredFormat FORMAT = new StoredFormat("heddle-spent", 1);

  /** The least time to keep an id, in case the ResourceManager's tokens outlive our setting. */
  private static final Duration LEAST_KEEP = Duration.ofHours(1);

  private static final int LEAST_COMPACTION_SIZE = 4096;

  private final Path file;
  private final Map<String, Long> keepUntil = new HashMap<>();
  private long keepMillis;
  private int compactAtSize = LEAST_COMPACTION_SIZE;
  private OutputStream journal = OutputStream.nullOutputStream();
  private boolean warned;

  private SpentIds(Path file, Duration tokenLifetime) {
    this.file = file;
    keepMillis = Math.max(LEAST_KEEP.toMillis(), tokenLifetime.toMillis());
  }

  static SpentIds open(Path file, Duration tokenLifetime) {
    SpentIds ids = new SpentIds(file, tokenLifetime);
    for (String line : FORMAT.readLines(file)) {
      // A line that was cut short belongs to a container that never got to run.
      if (line.matches("\\S+ [0-9]{1,18}")) {
        int space = line.indexOf(' ');
        ids.keepUntil.put(line.substring(0, space), Long.parseLong(line.substring(space + 1)));
      }
    }
    try {
      ids.rewrite();
    } catch (IOException e) {
      throw new StartException("cannot write " + file + ": " + FileTrees.reason(e), e);
    }
    return ids;
  }

  boolean contains(ContainerId id) {
    return keepUntil.containsKey(id.toString());
  }

  boolean contains(ApplicationId id) {
    return keepUntil.containsKey(id.toString());
  }

  void add(ContainerToken token, long now) {
    keepMillis = Math.max(keepMillis, Math.min(token.expiry() - now, Long.MAX_VALUE / 100));
    add(token.containerId(), now);
  }

  void add(ContainerId id, long now) {
    record(id.toString(), now);
  }

  void add(ApplicationId id, long now) {
    record(id.toString(), now);
  }

  private void record(String id, long now) {
    long until = now + keepMillis;
    keepUntil.put(id, until);
    try {
      // The line break comes first, so that a torn line cannot spoil the next.
      journal.write(("\n" + id + " " + until).getBytes(StandardCharsets.US_ASCII));
      if (keepUntil.size() >= compactAtSize) {
        keepUntil.values().removeIf(time -> time < now);
        compactAtSize = Math.max(LEAST_COMPACTION_SIZE, 2 * keepUntil.size());
        rewrite();
      }
      warned = false;
    } catch (IOException e) {
      if (!warned) {
        log.warn(
            "Cannot write {}, so a restart may forget spent ids: {}", file, FileTrees.reason(e));
      }
      warned = true;
    }
  }

  private void rewrite() throws IOException {
    FORMAT.replace(
        file,
        keepUntil.entrySet().stream().map(each -> each.getKey() + " " + each.getValue()).toList());
    journal.close();
    journal = new FileOutputStream(file.toFile(), true);
  }

  @Override
  public void close() {
    try {
      journal.close();
    } catch (IOException e) {
      log.warn("Cannot close {}: {}", file, FileTrees.reason(e));
    }
  }
}
