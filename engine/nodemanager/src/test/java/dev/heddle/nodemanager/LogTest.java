package dev.heddle.nodemanager;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.heddle.config.NodeSettings;
import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.internal.LogChunk;
import dev.heddle.protocol.internal.LogCursor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class LogTest extends NodeFixture {
  @Test
  void aWaitingCallSeesOutputAsItComesAndThenTheEnd() throws Exception {
    startNode();
    Container container = grant();
    LogCursor start = new LogCursor(container.id(), "stdout", 0);
    assertThat(caller().logs(List.of(start), Duration.ofMillis(30)).get(0).state())
        .isEqualTo(LogChunk.State.ABSENT);

    CompletableFuture<LogChunk> first = CompletableFuture.supplyAsync(() -> next(start));
    caller()
        .start(container, shell("echo one; until [ -e '" + folder + "/go' ]; do sleep 0.01; done"));
    assertThat(first.join().data()).asString(StandardCharsets.UTF_8).isEqualTo("one\n");
    assertThat(first.join().state()).isEqualTo(LogChunk.State.OPEN);

    CompletableFuture<LogChunk> last =
        CompletableFuture.supplyAsync(() -> next(first.join().next()));
    Files.createFile(folder.resolve("go"));
    assertThat(last.join().data()).isEmpty();
    assertThat(last.join().state()).isEqualTo(LogChunk.State.ENDED);
  }

  @Test
  void largeBinaryOutputComesWholeAndStarvesNoOtherLog() throws Exception {
    startNode();
    Path copy = folder.resolve("copy");
    ContainerId id =
        start(shell("head -c 3000000 /dev/urandom | tee '" + copy + "'; echo small >&2"));
    end(id);
    List<LogChunk> both =
        caller()
            .logs(
                List.of(new LogCursor(id, "stdout", 0), new LogCursor(id, "stderr", 0)),
                Duration.ZERO);
    assertThat(both)
        .extracting(LogChunk::state)
        .containsExactly(LogChunk.State.OPEN, LogChunk.State.ENDED);
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    LogChunk chunk = both.get(0);
    for (all.write(chunk.data()); chunk.state() == LogChunk.State.OPEN; all.write(chunk.data())) {
      chunk = next(chunk.next());
    }
    assertThat(copy).hasBinaryContent(all.toByteArray());
  }

  @Test
  void thePlainRouteServesLogFilesAndNothingElse() throws Exception {
    startNode();
    Path outside = Files.writeString(folder.resolve("outside"), "private");
    ContainerId id = start(shell("echo hello; ln -s '" + outside + "' $LOG_DIRS/link"));
    end(id);
    HttpURLConnection answer = get(id + "/logs/stdout?offset=2");
    assertThat(answer.getInputStream()).hasContent("llo\n");
    assertThat(answer.getHeaderField("Heddle-Next-Offset")).isEqualTo("6");
    assertThat(get(id + "/logs/link").getInputStream()).isEmpty();
    assertThat(get(id + "/logs/..%2F..%2F..%2Foutside").getResponseCode()).isEqualTo(400);
    assertThat(get(id + "/logs/stdout?offset=-1").getResponseCode()).isEqualTo(400);
    assertThat(get(grant().id() + "/logs/stdout").getResponseCode()).isEqualTo(404);
  }

  @Test
  void logsExpireOnlyAfterTheirApplicationHasEnded() throws Exception {
    settings.put(NodeSettings.LOG_RETAIN_SECONDS.key(), "1");
    Path old = Files.createDirectories(folder.resolve("logs/application_1_0001"));
    Path foreign = Files.createDirectories(folder.resolve("logs/not-ours"));
    startNode();
    ContainerId id = start(LaunchContext.of("echo", "kept"));
    end(id);
    clockAhead.set(60_000);
    await().until(() -> !Files.exists(old));
    assertThat(log(id, "stdout")).isEqualTo("kept\n");
    manager.finish(APP);
    await().until(() -> chunk(id, "stdout").state() == LogChunk.State.ABSENT);
    assertThat(foreign).exists();
  }

  private LogChunk next(LogCursor cursor) {
    return caller().logs(List.of(cursor), PATIENCE).get(0);
  }

  private HttpURLConnection get(String path) throws IOException {
    HttpURLConnection connection =
        (HttpURLConnection)
            URI.create("http://" + nodeId + "/ws/v1/node/containers/" + path)
                .toURL()
                .openConnection(Proxy.NO_PROXY);
    connection.setRequestProperty("Authorization", "Bearer " + KEYS.clusterCredential(1).text());
    return connection;
  }
}
