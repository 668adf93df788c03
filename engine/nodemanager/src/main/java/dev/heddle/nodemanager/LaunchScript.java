package dev.heddle.nodemanager;

import dev.heddle.config.Printable;
import dev.heddle.protocol.internal.LogCursor;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The file from which the supervisor takes a container's environment and command. Every value is
 * quoted whole, so the shell passes it on untouched. Going by a file keeps the container's
 * variables from acting on the supervisor, and keeps text UTF-8 whatever the NodeManager's locale.
 */
final class LaunchScript {
  private static final Pattern SHELL_NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

  /** Names that dash or bash will not export as given. */
  private static final Set<String> RESERVED =
      Set.of(
          "BASHOPTS",
          "BASHPID",
          "BASH_VERSINFO",
          "EUID",
          "GROUPS",
          "LINENO",
          "OPTIND",
          "PPID",
          "RANDOM",
          "SECONDS",
          "SHELLOPTS",
          "SHLVL",
          "UID",
          "_");

  /** Linux's limit on one argument or variable. */
  private static final int MAX_VALUE_BYTES = 128 << 10;

  private LaunchScript() {}

  /**
   * What comes first: joining the cgroup, and becoming the user. That user's shell cannot open the
   * script, so it reads it from its input. It opens the logs itself, for they are in its folder.
   */
  static String prelude(Path script, Execution.Place place, @Nullable Account account) {
    StringBuilder steps = new StringBuilder();
    Cgroup cgroup = place.cgroup();
    for (Path door : cgroup == null ? List.<Path>of() : cgroup.doors()) {
      steps.append("echo 0 >").append(quoted(door.toString())).append(" || exit 126\n");
    }
    if (account == null) {
      return steps.toString();
    }
    steps.append("exec");
    account.prefix().forEach(word -> steps.append(' ').append(quoted(word)));
    return """
        if [ "$1" != switched ]; then
        %s /bin/sh -s switched <%s
        fi
        exec >>%s 2>>%s
        """
        .formatted(
            steps,
            quoted(script.toString()),
            quoted(place.logFolder().resolve(LogCursor.STDOUT).toString()),
            quoted(place.logFolder().resolve(LogCursor.STDERR).toString()));
  }

  static byte[] of(String prelude, Map<String, String> environment, List<String> command)
      throws LaunchException {
    StringBuilder script = new StringBuilder(prelude);
    List<String> viaEnv = new ArrayList<>();
    for (Map.Entry<String, String> variable : environment.entrySet()) {
      String name = variable.getKey();
      String assignment =
          checked(name + "=" + variable.getValue(), "The variable " + Printable.quote(name));
      if (SHELL_NAME.matcher(name).matches() && !RESERVED.contains(name)) {
        script.append("export ").append(quoted(assignment)).append('\n');
      } else {
        viaEnv.add(quoted(assignment));
      }
    }
    script.append("exec");
    if (!viaEnv.isEmpty()) {
      if (command.get(0).contains("=")) {
        throw new LaunchException(
            "A program with = in its name can take only variables whose names a shell accepts.");
      }
      script.append(" /usr/bin/env -- ").append(String.join(" ", viaEnv));
    }
    for (String argument : command) {
      script.append(' ').append(quoted(checked(argument, "An argument")));
    }
    return script.append(" </dev/null\n").toString().getBytes(StandardCharsets.UTF_8);
  }

  private static String checked(String value, String what) throws LaunchException {
    if (value.getBytes(StandardCharsets.UTF_8).length >= MAX_VALUE_BYTES) {
      throw new LaunchException(
          what + " is longer than the 128 KiB that Linux allows; pass it in a file.");
    }
    return value;
  }

  private static String quoted(String text) {
    return "'" + text.replace("'", "'\\''") + "'";
  }
}
