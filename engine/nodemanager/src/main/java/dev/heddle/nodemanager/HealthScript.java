package dev.heddle.nodemanager;

import dev.heddle.config.Config;
import dev.heddle.config.HealthSettings;
import dev.heddle.config.Printable;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The operator's own check. As in Hadoop its exit status does not count, only what it prints. */
final class HealthScript {
  private static final int MAX_OUTPUT_BYTES = 1 << 20;

  /** Byte order marks and colour codes, behind which a line only seems to start with ERROR. */
  private static final Pattern UNSEEN = Pattern.compile("\\x{feff}|\\e\\[[0-9;]*m");

  private final List<String> command = new ArrayList<>();
  private final Duration timeout;
  private final Path output;

  /** Output goes to a file, since a pipe would stay open in whatever the script leaves running. */
  HealthScript(Config config, Path program, Path output) {
    if (!Files.isRegularFile(program) || !Files.isExecutable(program)) {
      throw config.invalid(
          HealthSettings.SCRIPT.key(), "names " + program + ", which is not an executable file");
    }
    command.add(program.toAbsolutePath().toString());
    command.addAll(config.get(HealthSettings.SCRIPT_ARGUMENTS));
    timeout = config.get(HealthSettings.SCRIPT_TIMEOUT);
    this.output = output;
  }

  String pending() {
    return says("has not answered yet");
  }

  /** Runs it, and returns why the node is unhealthy, or nothing. */
  String run() throws InterruptedException {
    try {
      Process process =
          new ProcessBuilder(command)
              .redirectInput(new File("/dev/null"))
              .redirectOutput(output.toFile())
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start();
      try (InputStream printed = Files.newInputStream(output)) {
        if (!process.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
          return says(
              "ran for more than %s ms (%s)"
                  .formatted(timeout.toMillis(), HealthSettings.SCRIPT_TIMEOUT.key()));
        }
        String errors =
            UNSEEN
                .matcher(new String(printed.readNBytes(MAX_OUTPUT_BYTES), StandardCharsets.UTF_8))
                .replaceAll("")
                .lines()
                .filter(line -> line.startsWith("ERROR"))
                .collect(Collectors.joining("; "));
        if (errors.isEmpty() && printed.read() >= 0) {
          return says("printed more than the 1 MiB that is searched for ERROR");
        }
        return errors.isEmpty() ? "" : says("says: " + Diagnostics.shorten(errors));
      } finally {
        List<ProcessHandle> descendants =
            process.isAlive() ? process.descendants().toList() : List.of();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        Files.deleteIfExists(output);
      }
    } catch (IOException e) {
      return says("cannot be run: " + Printable.line(String.valueOf(e.getMessage())));
    }
  }

  private String says(String what) {
    return "The health script " + command.get(0) + " " + what;
  }
}
