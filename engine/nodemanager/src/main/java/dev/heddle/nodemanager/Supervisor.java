package dev.heddle.nodemanager;

import dev.heddle.protocol.internal.LogCursor;
import dev.heddle.runtime.StartException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The small shell that each container runs under. It leads a session of its own and shares no pipe
 * with the NodeManager, so it outlives it. It completes the {@link SupervisorRecord}, and exits
 * with the command's status.
 */
final class Supervisor {
  static final String DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin";

  /**
   * $1 is the record and $2 the {@link LaunchScript}. The trap lets it survive a command's {@code
   * kill 0}; its own stderr is shut off so that "Terminated" does not join the command's.
   */
  private static final String SCRIPT =
      """
      trap : HUP INT QUIT TERM USR1 USR2
      echo "pid=$$" >>"$1"
      exec 3>&2 2>/dev/null
      (exec 2>&3 3>&-; . "$2")
      status=$?
      echo "exit=$status" >>"$1"
      exit $status
      """;

  private final String setsid;

  private Supervisor(String setsid) {
    this.setsid = setsid;
  }

  static Supervisor locate() {
    if (!Files.exists(Path.of("/proc/self/stat"))) {
      throw new StartException("a NodeManager needs Linux, with /proc mounted");
    }
    for (String folder : (DEFAULT_PATH + ":" + System.getenv("PATH")).split(":", -1)) {
      File program = new File(folder, "setsid");
      if (folder.startsWith("/") && program.canExecute()) {
        return new Supervisor(program.getPath());
      }
    }
    throw new StartException("a NodeManager needs the setsid program; install util-linux");
  }

  /** Starts it. The JVM's child leads no group, so {@code setsid} does not fork: the pid holds. */
  Process start(String tag, Path record, Path script, Path workingFolder, Path logFolder)
      throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(
                setsid,
                "/bin/sh",
                "-c",
                SCRIPT,
                "heddle-supervisor",
                record.toString(),
                script.toString())
            .directory(workingFolder.toFile())
            .redirectInput(new File("/dev/null"))
            .redirectOutput(
                ProcessBuilder.Redirect.appendTo(logFolder.resolve(LogCursor.STDOUT).toFile()))
            .redirectError(
                ProcessBuilder.Redirect.appendTo(logFolder.resolve(LogCursor.STDERR).toFile()));
    builder.environment().clear();
    builder.environment().put(ProcessTable.TAG_VARIABLE, tag);
    return builder.start();
  }
}
