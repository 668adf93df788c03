package dev.heddle.resourcemanager;

import dev.heddle.config.PlacementSettings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs a short helper program, within limits on its time and its output. */
final class Program {
  private static final int MOST_OUTPUT_BYTES = 1 << 20;

  record Result(int status, String output) {}

  private Program() {}

  static Result run(List<String> command, Duration timeout) throws IOException {
    Process process =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
    long deadline = System.nanoTime() + timeout.toNanos();
    try (InputStream in = process.getInputStream()) {
      process.getOutputStream().close();
      ByteArrayOutputStream output = new ByteArrayOutputStream();
      for (boolean ended = false; !ended; ) {
        ended = process.waitFor(10, TimeUnit.MILLISECONDS);
        // No blocking read: a child that it leaves behind may hold the pipe open for ever.
        output.writeBytes(in.readNBytes(in.available()));
        if (output.size() > MOST_OUTPUT_BYTES) {
          throw new IOException("it printed over 1 MiB");
        }
        if (!ended && System.nanoTime() - deadline >= 0) {
          throw new IOException(
              "it took over "
                  + timeout.toMillis()
                  + " ms ("
                  + PlacementSettings.LOOKUP_TIMEOUT
                  + ")");
        }
      }
      return new Result(process.exitValue(), output.toString(StandardCharsets.UTF_8));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("the ResourceManager is stopping", e);
    } finally {
      if (process.isAlive()) {
        List<ProcessHandle> children = process.descendants().toList();
        process.destroyForcibly();
        children.forEach(ProcessHandle::destroyForcibly);
      }
    }
  }
}
