package dev.heddle.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One daemon of a development cluster. It carries a mark on its command line, so a process that has
 * since taken its pid is never mistaken for it.
 */
final class DevDaemon {
  private static final long STOP_SECONDS = 20;
  private static final int LOG_BYTES_READ = 64 << 10;

  final String name;
  private final DevFolder folder;
  private final Path log;
  private @Nullable Process started;
  private long logStart;

  DevDaemon(DevFolder folder, String name) {
    this.folder = folder;
    this.name = name;
    log = folder.path.resolve("logs").resolve(name + ".log");
  }

  boolean isAlive() {
    return process() != null;
  }

  /** Starts it in a session of its own, where a terminal's signals do not reach it. */
  DevDaemon start(String subcommand, Map<String, String> overrides) {
    List<String> command = new ArrayList<>(List.of("setsid"));
    command.addAll(Jvm.daemon(mark()));
    command.addAll(List.of(subcommand, "--conf", folder.conf().toString()));
    overrides.forEach((key, value) -> command.addAll(List.of("-D", key + "=" + value)));
    logStart = log.toFile().length();
    try {
      started =
          new ProcessBuilder(command)
              .directory(folder.path.toFile())
              .redirectInput(new File("/dev/null"))
              .redirectErrorStream(true)
              .redirectOutput(Redirect.appendTo(log.toFile()))
              .start();
    } catch (IOException e) {
      throw Failure.of("cannot start " + name, e);
    }
    try {
      folder.write(name + ".pid", started.pid() + "\n");
    } catch (Failure e) {
      started.destroy();
      throw e;
    }
    return this;
  }

  /** Throws, in the daemon's own words, if it was started and has exited. */
  void requireNotExited() {
    if (started != null && !started.isAlive()) {
      int status = started.exitValue();
      throw new Failure(
          status == Failure.BAD_INPUT ? status : Failure.WORK_FAILED,
          name + " did not start: " + lastWords(status) + " (see " + log + ")");
    }
  }

  /** Returns whether it was running. */
  boolean askToStop() {
    ProcessHandle process = process();
    return process != null && process.destroy();
  }

  /** Waits for it to end, kills it if it does not, and removes its pid file. */
  void awaitStopped() {
    if (!awaitGone()) {
      ProcessHandle process = process();
      if (process != null && !(process.destroyForcibly() && awaitGone())) {
        throw Failure.of("cannot stop " + name + ", process " + process.pid());
      }
    }
    try {
      Files.deleteIfExists(pidFile());
    } catch (IOException e) {
      throw Failure.of("cannot remove " + pidFile(), e);
    }
  }

  private boolean awaitGone() {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(STOP_SECONDS);
    while (isAlive() && System.nanoTime() - deadline < 0) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
    }
    return !isAlive();
  }

  private @Nullable ProcessHandle process() {
    if (started != null) {
      return started.isAlive() ? started.toHandle() : null;
    }
    try {
      long pid = Long.parseLong(Files.readString(pidFile()).strip());
      // The handle comes first: it records the start time, and signals no later holder of the pid.
      ProcessHandle process = ProcessHandle.of(pid).orElse(null);
      String arguments = new String(Files.readAllBytes(Path.of("/proc/" + pid, "cmdline")), UTF_8);
      return arguments.contains("\0" + mark() + "\0") ? process : null;
    } catch (IOException | NumberFormatException e) {
      return null;
    }
  }

  private String lastWords(int status) {
    String prefix = "heddle: ";
    try (InputStream in = Files.newInputStream(log)) {
      in.skipNBytes(logStart);
      for (String line : new String(in.readNBytes(LOG_BYTES_READ), UTF_8).lines().toList()) {
        if (line.startsWith(prefix)) {
          return line.substring(prefix.length());
        }
      }
    } catch (IOException e) {
      // The exit status will have to do.
    }
    return "it exited with status " + status;
  }

  private String mark() {
    return "-Dheddle.dev=" + folder.path.resolve(name);
  }

  private Path pidFile() {
    return folder.path.resolve(name + ".pid");
  }
}
