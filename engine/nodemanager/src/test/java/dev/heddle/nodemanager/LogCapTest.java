package dev.heddle.nodemanager;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.heddle.config.FileSettings;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.internal.LogChunk;
import dev.heddle.protocol.internal.LogCursor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LogCapTest extends NodeFixture {
  @Test
  void aLogThatOutgrowsItsLimitLosesItsMiddleAndSaysHowMuch() throws Exception {
    settings.put(FileSettings.LOG_FILE_MB.key(), "1");
    startNode();
    Path other = Files.write(folder.resolve("other"), "x".repeat(3 << 20).getBytes(UTF_8));
    ContainerId id =
        start(
            shell(
                "ln -s %s $LOG_DIRS/link; seq 1000000; until [ -e %s/go ]; do sleep 0.01; done; seq 1000001 2000000"
                    .formatted(other, folder)));
    Path stdout = folder.resolve("logs/" + APP + "/" + id + "/stdout");
    await().until(() -> stdout.toFile().length() == 6_888_896 && kilobytes(stdout) <= 1040);
    Files.createFile(folder.resolve("go"));
    assertThat(end(id).exitStatus()).isZero();
    await().until(() -> kilobytes(stdout) <= 1040);

    String whole =
        IntStream.rangeClosed(1, 2_000_000).mapToObj(i -> i + "\n").collect(Collectors.joining());
    long cut = 0;
    LogChunk chunk = LogChunk.empty(new LogCursor(id, LogCursor.STDOUT, 0), LogChunk.State.OPEN);
    while (chunk.state() == LogChunk.State.OPEN) {
      int from = (int) chunk.next().offset();
      chunk = caller().logs(List.of(chunk.next()), Duration.ZERO).get(0);
      cut += chunk.cut();
      String expected = whole.substring(from + (int) chunk.cut(), (int) chunk.next().offset());
      assertThat(Arrays.mismatch(chunk.data(), expected.getBytes(UTF_8))).isEqualTo(-1);
    }
    assertThat(chunk.next().offset()).isEqualTo(whole.length());
    assertThat(whole.length() - cut).isBetween(3L << 18, 1L << 20);
    assertThat(kilobytes(other)).isGreaterThanOrEqualTo(3 << 10);
  }

  private static long kilobytes(Path file) throws IOException {
    Process du = new ProcessBuilder("du", "-k", file.toString()).start();
    return Long.parseLong(new String(du.getInputStream().readAllBytes(), UTF_8).split("\t", -1)[0]);
  }
}
