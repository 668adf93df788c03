package dev.heddle.simulator;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.heddle.config.Config;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** What the replay's tests share. */
final class Replays {
  private Replays() {}

  static JsonNode json(ReplayResult result) {
    try {
      return new ObjectMapper().readTree(result.toJson());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes a configuration for the fair policy. The settings are keys and values in turn. */
  static Config fair(Path folder, String allocations, String... settings) throws IOException {
    StringBuilder site = new StringBuilder("<configuration>");
    for (int i = 0; i < settings.length; i += 2) {
      site.append(
          "<property><name>"
              + settings[i]
              + "</name><value>"
              + settings[i + 1]
              + "</value></property>");
    }
    Files.createDirectories(folder);
    Files.writeString(folder.resolve("yarn-site.xml"), site + "</configuration>");
    Files.writeString(
        folder.resolve("fair-scheduler.xml"), "<allocations>" + allocations + "</allocations>");
    return Config.load(folder, Map.of());
  }

  /** A job of SLS, on one line. */
  static String job(String queue, String user, int startSeconds, int tasks, int runSeconds) {
    return Words.format(
        "{\"job.queue.name\": \"%s\", \"job.user\": \"%s\", \"job.start.ms\": %d, \"job.tasks\": [{\"count\": %d, \"duration.ms\": %d}]}\n",
        queue, user, startSeconds * 1000, tasks, runSeconds * 1000);
  }
}
