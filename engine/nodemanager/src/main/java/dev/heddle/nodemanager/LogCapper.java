package dev.heddle.nodemanager;

import dev.heddle.config.FileSettings;
import dev.heddle.config.Printable;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.internal.LogCursor;
import dev.heddle.runtime.Halt;
import dev.heddle.runtime.LogFile;
import dev.heddle.runtime.LogFile.Cut;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps each log file within its limit, by punching a hole in its middle. Containers write straight
 * to their files and never notice, and what they wrote first and last is kept.
 */
final class LogCapper implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(LogCapper.class);
  private static final int MAX_FILES = 1000;
  private static final int LONGEST_NAME = 200;

  /** The JDK cannot punch holes. The file is held open, so that no link can be swapped in. */
  private static final String PUNCH =
      """
      exec 3<"$1" && [ "$(readlink /proc/self/fd/3)" = "$1" ] &&
        exec fallocate --punch-hole --offset "$2" --length "$3" /proc/self/fd/3
      """;

  private final NodeFolders folders;
  private final long limit;
  private final Predicate<ContainerId> isRunning;
  private final Set<ContainerId> watched = ConcurrentHashMap.newKeySet();
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(Halt.threads("nm-log-cap"));
  private boolean warned;

  LogCapper(NodeFolders folders, int limitMb, Predicate<ContainerId> isRunning) {
    this.folders = folders;
    this.limit = (long) limitMb << 20;
    this.isRunning = isRunning;
    if (limit > 0) {
      var unused = thread.scheduleWithFixedDelay(Halt.guarded(this::check), 1, 1, TimeUnit.SECONDS);
    }
  }

  /** Until just after it has ended. */
  void watch(ContainerId id) {
    if (limit > 0) {
      watched.add(id);
    }
  }

  /** The files in a container's log folder that count as its logs, each now within the limit. */
  List<LogFile> capAll(Path folder) {
    Set<String> names = new LinkedHashSet<>(List.of(LogCursor.STDOUT, LogCursor.STDERR));
    names.addAll(FileTrees.names(folder));
    List<LogFile> files = new ArrayList<>();
    for (String name : names) {
      try {
        if (!name.startsWith(".") && name.length() <= LONGEST_NAME && files.size() < MAX_FILES) {
          LogFile file = new LogFile(folder.resolve(name));
          files.add(file);
          if (limit > 0 && file.size() > limit) {
            cap(file);
          }
        }
      } catch (IOException | InvalidPathException e) {
        log.debug("Cannot check the size of {} in {}", Printable.quote(name), folder, e);
      }
    }
    return files;
  }

  @Override
  public void close() {
    thread.shutdown();
  }

  private void check() {
    for (ContainerId id : List.copyOf(watched)) {
      if (!isRunning.test(id)) {
        watched.remove(id);
      }
      Path folder = folders.findLogFolder(id);
      if (folder != null) {
        capAll(folder);
      }
    }
  }

  /** It cuts a quarter more than it must, so that a steady trickle seldom needs it. */
  private synchronized void cap(LogFile file) throws IOException {
    long size = file.size();
    Cut old = file.cut();
    if (size - (old.to() - old.from()) <= limit) {
      return;
    }
    Cut cut =
        new Cut(
            old.equals(Cut.NONE) ? limit / 2 : Math.min(old.from(), limit / 2),
            Math.max(old.to(), size - limit / 4));
    file.noteCut(cut);
    if (!punch(file.path(), cut) && !warned) {
      warned = true;
      log.warn(
          "Cannot free the middle of {}, so {} does not limit the disk space that logs take; it"
              + " needs the fallocate program and a file system with sparse files",
          Printable.line(file.path().toString()),
          FileSettings.LOG_FILE_MB);
    }
  }

  private static boolean punch(Path file, Cut cut) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(
                "/bin/sh",
                "-c",
                PUNCH,
                "heddle-log-cap",
                file.toString(),
                Long.toString(cut.from()),
                Long.toString(cut.to() - cut.from()))
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    builder.environment().putIfAbsent("PATH", Supervisor.DEFAULT_PATH);
    Process process = builder.start();
    try {
      return process.waitFor(30, TimeUnit.SECONDS) && process.exitValue() == 0;
    } catch (InterruptedException e) {
      throw new InterruptedIOException();
    } finally {
      process.destroyForcibly();
    }
  }
}
