package dev.heddle.nodemanager;

import dev.heddle.config.Config;
import dev.heddle.config.FileSettings;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.runtime.StartException;
import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hands ended applications' logs to the gateway's archive, and later has them deleted there. A note
 * with the user's name waits in {@code state/archive/due} and then in {@code done}, so that a
 * restart forgets neither step.
 */
final class LogArchiver implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(LogArchiver.class);
  private static final StoredFormat FORMAT = new StoredFormat("heddle-archive", 1);

  private static final long LONGEST_SWEEP_INTERVAL_SECONDS = 3600;

  private final NodeGateway.LogArchive archive;
  private final NodeFolders folders;
  private final LogReader logs;
  private final Clock clock;
  private final Path due;
  private final Path done;

  /** Negative for ever. As in Hadoop, nothing is deleted there unless the site asks. */
  private final long retainSeconds;

  private final Map<ApplicationId, String> users = new ConcurrentHashMap<>();
  private final UploadThread thread = new UploadThread("nm-archive");

  LogArchiver(
      NodeGateway.LogArchive archive,
      Config config,
      NodeFolders folders,
      LogReader logs,
      Clock clock) {
    this.archive = archive;
    this.folders = folders;
    this.logs = logs;
    this.clock = clock;
    retainSeconds =
        config.isSet(FileSettings.GATHERED_RETAIN_SECONDS)
            ? config.get(FileSettings.GATHERED_RETAIN_SECONDS)
            : -1;
    try {
      due = Files.createDirectories(folders.state().resolve("archive/due"));
      done = Files.createDirectories(folders.state().resolve("archive/done"));
    } catch (IOException e) {
      throw new StartException("cannot write " + Diagnostics.describe(e), e);
    }

    forEachNote(due, users::put);
    Set<ApplicationId> live = folders.applicationsWithFiles();
    users.keySet().stream().filter(id -> !live.contains(id)).toList().forEach(this::ended);
    if (retainSeconds >= 0) {
      long interval = Math.max(1, Math.min(retainSeconds / 10, LONGEST_SWEEP_INTERVAL_SECONDS));
      thread.every(interval, this::expire);
    }
  }

  void started(ApplicationId id, String user) {
    if (users.putIfAbsent(id, user) == null) {
      try {
        FORMAT.replace(
            due.resolve(id.toString()), List.of(URLEncoder.encode(user, StandardCharsets.UTF_8)));
      } catch (IOException e) {
        log.warn("A restart would leave {} out of the archive: {}", id, Diagnostics.describe(e));
      }
    }
  }

  void ended(ApplicationId id) {
    String user = users.remove(id);
    if (user != null) {
      thread.start(id, (first, last) -> upload(id, user, first, last));
    }
  }

  /** Whether the node's copy must not expire yet. */
  boolean isPending(ApplicationId id) {
    return thread.isPending(id);
  }

  @Override
  public void close() {
    thread.close();
  }

  private boolean upload(ApplicationId id, String user, boolean first, boolean last) {
    Path note = due.resolve(id.toString());
    try {
      Map<ContainerId, List<WholeLog>> found = collect(id);
      if (!found.isEmpty()) {
        archive.write(id, user, found);
      }
      if (retainSeconds >= 0
          && !users.containsKey(id)
          && note.toFile().setLastModified(clock.millis())) {
        Files.move(note, done.resolve(id.toString()), StandardCopyOption.REPLACE_EXISTING);
      }
    } catch (IOException e) {
      if (first || last) {
        log.warn(
            "Cannot archive the logs of {}: {}{}",
            id,
            Diagnostics.describe(e),
            last ? "" : "; the node keeps trying");
      }
      if (!last) {
        return false;
      }
    }
    // A node that has had to register again may be running the application anew.
    if (!users.containsKey(id)) {
      FileTrees.delete(note);
    }
    return true;
  }

  private Map<ContainerId, List<WholeLog>> collect(ApplicationId application) {
    Map<ContainerId, List<WholeLog>> found = new TreeMap<>();
    folders
        .containerLogFolders(application)
        .forEach(
            (id, folder) -> {
              if (!logs.finishedFiles(id).isEmpty()) {
                found.put(id, WholeLog.in(folder));
              }
            });
    return found;
  }

  private void expire() {
    try {
      forEachNote(done, this::expire);
    } catch (StartException e) {
      log.warn("Cannot expire archived logs: {}", e.getMessage());
    }
  }

  private void expire(ApplicationId id, String user) {
    Path note = done.resolve(id.toString());
    if ((clock.millis() - note.toFile().lastModified()) / 1000 >= retainSeconds) {
      try {
        archive.delete(id, user);
        FileTrees.delete(note);
      } catch (IOException e) {
        log.warn("Cannot delete the archived logs of {}: {}", id, Diagnostics.describe(e));
      }
    }
  }

  private static void forEachNote(Path folder, BiConsumer<ApplicationId, String> action) {
    for (String name : FileTrees.names(folder)) {
      String user = String.join("", FORMAT.readLines(folder.resolve(name)));
      try {
        if (!user.isEmpty()) {
          action.accept(ApplicationId.parse(name), URLDecoder.decode(user, StandardCharsets.UTF_8));
        }
      } catch (IllegalArgumentException e) {
        // Not a note.
      }
    }
  }
}
