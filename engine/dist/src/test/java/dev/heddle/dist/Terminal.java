package dev.heddle.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Runs scripts in bash, which stop at the first command that fails. */
final class Terminal {
  final Path folder;

  /** All that a script sees. */
  final Map<String, String> variables = new HashMap<>();

  /** What runs bash, such as {@code setpriv}. */
  final List<String> wrapper = new ArrayList<>();

  record Result(String script, int status, String out, String err) {
    /** Its standard output. */
    String succeeded() {
      assertThat(status).as("the status of%n%s%nafter%n%s%n%s", script, out, err).isZero();
      return out;
    }
  }

  Terminal(Path folder) {
    this.folder = folder;
    variables.put("HOME", folder.toString());
    variables.put("JAVA_HOME", Release.JDK.toString());
    variables.put("PATH", Release.JDK + "/bin:" + System.getenv("PATH") + ":/usr/sbin:/sbin");
  }

  static String quote(Object word) {
    return "'" + word.toString().replace("'", "'\\''") + "'";
  }

  /** Where the tests run as root, scripts then run as an account that owns nothing. */
  Terminal unprivileged() {
    if (Release.BY_ROOT) {
      wrapper.addAll(List.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups"));
    }
    return this;
  }

  void putOnPath(Path programs) {
    variables.put("PATH", programs + ":" + variables.get("PATH"));
  }

  static void writeProgram(Path file, String body) throws IOException {
    Files.createDirectories(file.getParent());
    Files.writeString(file, "#!/usr/bin/env bash\n" + body).toFile().setExecutable(true, false);
  }

  ProcessBuilder builder(String script) {
    List<String> command = new ArrayList<>(wrapper);
    command.addAll(List.of("bash", "-e", "-o", "pipefail", "-c", script));
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().clear();
    builder.environment().putAll(variables);
    return builder;
  }

  Result run(String script) {
    try {
      Path out = Files.createTempFile("heddle-out", null);
      Path err = Files.createTempFile("heddle-err", null);
      Process process =
          builder(script)
              .redirectInput(new File("/dev/null"))
              .redirectOutput(out.toFile())
              .redirectError(err.toFile())
              .start();
      try {
        int status = process.waitFor(10, TimeUnit.MINUTES) ? process.exitValue() : -1;
        return new Result(script, status, Files.readString(out), Files.readString(err));
      } finally {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
        Files.delete(out);
        Files.delete(err);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  /**
   * Runs a page's commands with {@code scratch} in place of /tmp, and leaves no cluster running
   * there if one fails.
   */
  Result follow(String commands, Path scratch) {
    String stop =
        "trap '[[ $? == 0 || ! -d /tmp/cluster ]] || heddle dev stop /tmp/cluster' EXIT\n";
    return run((stop + commands).replace("/tmp/", scratch + "/"));
  }
}
