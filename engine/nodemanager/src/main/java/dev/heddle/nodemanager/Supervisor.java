package dev.heddle.nodemanager;

import dev.heddle.protocol.internal.LogCursor;
import dev.heddle.runtime.StartException;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The small program that each container runs under. It leads a session of its own and shares no
 * pipe with the NodeManager, so it outlives it. It completes the {@link SupervisorRecord}, and
 * exits with the command's status. Its arguments are the record and the {@link LaunchScript}.
 */
final class Supervisor {
  static final String DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin";

  /**
   * The trap lets it survive a command's {@code kill 0}; its own stderr is shut off so that
   * "Terminated" does not join the command's.
   */
  private static final String SHELL =
      """
      trap : HUP INT QUIT TERM USR1 USR2
      echo "pid=$$" >>"$1"
      exec 3>&2 2>/dev/null
      (exec 2>&3 3>&-; . "$2")
      status=$?
      echo "exit=$status" >>"$1"
      exit $status
      """;

  /** The number of {@code prctl}, which neither Java 17 nor a shell can call. */
  private static final Map<String, Integer> PRCTL =
      Map.of("amd64", 157, "aarch64", 167, "riscv64", 167, "ppc64le", 171, "s390x", 172);

  /** 36 is {@code PR_SET_CHILD_SUBREAPER}. */
  private static final String BECOME_SUBREAPER = ", 36, 1, 0, 0, 0) == 0 or die \"prctl: $!\";\n";

  /** The same as the shell, but it inherits the container's orphans, and stays while any lives. */
  private static final String PERL =
      """
      sub note { open my $file, '>>', $ARGV[0]; print $file "@_\\n"; close $file }
      @signals = qw(HUP INT QUIT TERM USR1 USR2);
      $SIG{$_} = sub {} for @signals;
      note "pid=$$";
      $command = fork // die "fork: $!";
      unless ($command) {
        $SIG{$_} = 'DEFAULT' for @signals;
        exec '/bin/sh', $ARGV[1] or die "exec: $!";
      }
      while (($ended = wait) > 0) {
        note 'exit=' . ($status = $? & 127 ? 128 + ($? & 127) : $? >> 8) if $ended == $command;
      }
      exit $status;
      """;

  private final List<String> program;
  private final boolean subreaper;

  private Supervisor(List<String> program, boolean subreaper) {
    this.program = program;
    this.subreaper = subreaper;
  }

  static Supervisor plain() {
    if (!Files.exists(Path.of("/proc/self/stat"))) {
      throw new StartException("a NodeManager needs Linux, with /proc mounted");
    }
    String setsid = SystemPrograms.require("setsid", "util-linux");
    return new Supervisor(List.of(setsid, "/bin/sh", "-c", SHELL, "heddle-supervisor"), false);
  }

  /** Null if this machine cannot run one. */
  @Nullable Supervisor asSubreaper() {
    String perl = SystemPrograms.find("perl");
    Integer prctl = PRCTL.get(System.getProperty("os.arch"));
    if (perl == null || prctl == null) {
      return null;
    }
    String start = "syscall(" + prctl + BECOME_SUBREAPER;
    ProcessBuilder trial =
        new ProcessBuilder(perl, "-e", start)
            .redirectOutput(Redirect.DISCARD)
            .redirectError(Redirect.DISCARD);
    trial.environment().clear();
    try {
      return trial.start().waitFor() == 0
          ? new Supervisor(List.of(program.get(0), perl, "-e", start + PERL), true)
          : null;
    } catch (IOException e) {
      return null;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new StartException("interrupted while starting", e);
    }
  }

  boolean isSubreaper() {
    return subreaper;
  }

  /**
   * Starts it. The JVM's child leads no group, so {@code setsid} does not fork: the pid holds.
   *
   * @param logFolder null if the script opens the logs
   */
  Process start(String tag, Path record, Path script, Path workingFolder, @Nullable Path logFolder)
      throws IOException {
    List<String> command = new ArrayList<>(program);
    command.add(record.toString());
    command.add(script.toString());
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(workingFolder.toFile())
            .redirectInput(new File("/dev/null"))
            .redirectOutput(to(logFolder, LogCursor.STDOUT))
            .redirectError(to(logFolder, LogCursor.STDERR));
    builder.environment().clear();
    builder.environment().put(ProcessTable.TAG_VARIABLE, tag);
    return builder.start();
  }

  private static Redirect to(@Nullable Path folder, String log) {
    return folder == null ? Redirect.DISCARD : Redirect.appendTo(folder.resolve(log).toFile());
  }
}
