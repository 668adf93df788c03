package dev.heddle.nodemanager;

import dev.heddle.config.Config;
import dev.heddle.config.FileSettings;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.runtime.Halt;
import dev.heddle.runtime.StartException;
import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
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
  private static final long LONGEST_PAUSE_SECONDS = 60;
  private static final long LONGEST_SWEEP_INTERVAL_SECONDS = 3600;
  private static final Duration GIVE_UP = Duration.ofDays(1);
  private static final Duration FAREWELL = Duration.ofSeconds(5);

  private final NodeGateway.LogArchive archive;
  private final NodeFolders folders;
  private final LogReader logs;
  private final Clock clock;
  private final Path due;
  private final Path done;

  /** Negative for ever. As in Hadoop, nothing is deleted there unless the site asks. */
  private final long retainSeconds;

  private final Map<ApplicationId, String> users = new ConcurrentHashMap<>();
  private final Set<ApplicationId> pending = ConcurrentHashMap.newKeySet();
  private final ScheduledThreadPoolExecutor thread =
      new ScheduledThreadPoolExecutor(
          1, Halt.threads("nm-archive"), new ThreadPoolExecutor.DiscardPolicy());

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
    thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    forEachNote(due, users::put);
    Set<ApplicationId> live = folders.applicationsWithFiles();
    users.keySet().stream().filter(id -> !live.contains(id)).toList().forEach(this::ended);
    if (retainSeconds >= 0) {
      long interval = Math.max(1, Math.min(retainSeconds / 10, LONGEST_SWEEP_INTERVAL_SECONDS));
      var unused =
          thread.scheduleWithFixedDelay(Halt.guarded(this::expire), 1, interval, TimeUnit.SECONDS);
    }
  }

  void started(ApplicationId id, String user) {
    if (users.putIfAbsent(id, user) == null) {
      try {
        Files.writeString(
            due.resolve(id.toString()),
            FORMAT.header() + "\n" + URLEncoder.encode(user, StandardCharsets.UTF_8) + "\n");
      } catch (IOException e) {
        log.warn("A restart would leave {} out of the archive: {}", id, Diagnostics.describe(e));
      }
    }
  }

  void ended(ApplicationId id) {
    String user = users.remove(id);
    if (user != null) {
      pending.add(id);
      long began = System.nanoTime();
      thread.execute(Halt.guarded(() -> upload(id, user, began, 1)));
    }
  }

  /** Whether the node's copy must not expire yet. */
  boolean isPending(ApplicationId id) {
    return pending.contains(id);
  }

  /** Waits a little for what is under way. The next NodeManager does the rest. */
  @Override
  public void close() {
    CompletableFuture.runAsync(() -> {}, thread)
        .completeOnTimeout(null, FAREWELL.toMillis(), TimeUnit.MILLISECONDS)
        .join();
    thread.shutdown();
  }

  private void upload(ApplicationId id, String user, long began, long pauseSeconds) {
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
      boolean hopeless = System.nanoTime() - began > GIVE_UP.toNanos();
      if (hopeless || pauseSeconds == 1) {
        log.warn(
            "Cannot archive the logs of {}: {}{}",
            id,
            Diagnostics.describe(e),
            hopeless ? "" : "; the node keeps trying");
      }
      if (!hopeless) {
        long next = Math.min(2 * pauseSeconds, LONGEST_PAUSE_SECONDS);
        var unused =
            thread.schedule(
                Halt.guarded(() -> upload(id, user, began, next)), pauseSeconds, TimeUnit.SECONDS);
        return;
      }
    }
    // A node that has had to register again may be running the application anew.
    if (!users.containsKey(id)) {
      FileTrees.delete(note);
    }
    pending.remove(id);
  }

  private Map<ContainerId, List<WholeLog>> collect(ApplicationId application) {
    Map<ContainerId, List<WholeLog>> found = new TreeMap<>();
    for (Path root : folders.logFolders(application)) {
      for (String name : FileTrees.names(root)) {
        try {
          ContainerId id = ContainerId.parse(name);
          if (id.applicationId().equals(application) && !logs.finishedFiles(id).isEmpty()) {
            found.put(id, WholeLog.in(root.resolve(name)));
          }
        } catch (IllegalArgumentException e) {
          // Not a container's folder.
        }
      }
    }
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
