package dev.heddle.nodemanager;

import dev.heddle.config.Printable;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.internal.LogCursor;
import dev.heddle.runtime.LogFile;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.Map;
import java.util.StringJoiner;

/** Words for why a container ended: short, and safe to print on a terminal. */
final class Diagnostics {
  private static final int TAIL_BYTES = 4096;
  private static final int MAX_PHRASE = 2048;

  /** A shell reports a command that a signal ended as this plus the signal's number. */
  private static final int SIGNAL_BASE = 128;

  private static final Map<Integer, String> SIGNALS =
      Map.of(
          1, "SIGHUP", 2, "SIGINT", 4, "SIGILL", 6, "SIGABRT", 8, "SIGFPE", 9, "SIGKILL", 11,
          "SIGSEGV", 13, "SIGPIPE", 15, "SIGTERM");

  private Diagnostics() {}

  static ContainerStatus ofExit(ContainerId id, int exitCode, long runs, Path logFolder) {
    if (exitCode == ExitStatus.SUCCESS) {
      return ContainerStatus.completed(id, exitCode, "");
    }
    String signal = SIGNALS.get(exitCode - SIGNAL_BASE);
    String tail = tail(stderr(logFolder));
    return ContainerStatus.completed(
        id,
        exitCode,
        "The command exited with status "
            + exitCode
            + (signal == null ? "" : " (" + signal + ")")
            + (runs > 1 ? ", in the last of " + runs + " runs." : ".")
            + (tail.isEmpty() ? "" : " The end of its stderr:\n" + tail));
  }

  static ContainerStatus withSurvivors(ContainerStatus status, int survivors) {
    return survivors == 0
        ? status
        : status.toBuilder()
            .diagnostics(
                (status.diagnostics() + "\n" + survivors + " of its processes could not be killed.")
                    .strip())
            .build();
  }

  static String describe(IOException failure) {
    String file = failure instanceof FileSystemException about ? about.getFile() + ": " : "";
    return shorten(file + FileTrees.reason(failure));
  }

  static String shorten(String text) {
    return printable(text.length() > MAX_PHRASE ? text.substring(0, MAX_PHRASE) + "..." : text);
  }

  /** Hadoop's masters send theirs to a file such as {@code AppMaster.stderr}. */
  private static Path stderr(Path logFolder) {
    Path own = logFolder.resolve(LogCursor.STDERR);
    return own.toFile().length() > 0
        ? own
        : FileTrees.names(logFolder).stream()
            .filter(name -> name.matches("[ -~]+\\.stderr"))
            .sorted()
            .findFirst()
            .map(logFolder::resolve)
            .orElse(own);
  }

  private static String tail(Path file) {
    try {
      long start = Math.max(0, new LogFile(file).size() - TAIL_BYTES);
      String text = new String(new LogFile(file).bytes(start, TAIL_BYTES), StandardCharsets.UTF_8);
      return printable(start == 0 ? text : "..." + text).stripTrailing();
    } catch (IOException e) {
      return "(unreadable: " + describe(e) + ")";
    }
  }

  private static String printable(String text) {
    StringJoiner lines = new StringJoiner("\n");
    text.lines().forEach(line -> lines.add(Printable.line(line.replace("\t", "    "))));
    return lines.toString();
  }
}
