package dev.heddle.nodemanager;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpExchange;
import dev.heddle.config.ClusterSettings;
import dev.heddle.config.FileSettings;
import dev.heddle.config.NodeSettings;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.internal.Json;
import dev.heddle.protocol.internal.LogChunk;
import dev.heddle.protocol.internal.LogCursor;
import dev.heddle.protocol.internal.NodeJson;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Against a ResourceManager that takes only some uploads. */
class GatheringTest extends NodeFixture {
  private final List<LogChunk> taken = new CopyOnWriteArrayList<>();
  private final AtomicInteger calls = new AtomicInteger();
  private volatile IntPredicate refuses;
  private FileServer web;

  @BeforeEach
  void startServer() throws IOException {
    web = new FileServer();
    URI uri = web.serve("/ws/v1/cluster/apps/" + APP + "/logs", this::receive).uri();
    settings.put(ClusterSettings.RM_HTTP_ADDRESS.key(), uri.getAuthority());
    settings.put(FileSettings.GATHER_LOGS.key(), "true");
    settings.put(NodeSettings.LOG_RETAIN_SECONDS.key(), "0");
  }

  @AfterEach
  void stopServer() {
    web.close();
  }

  @Test
  void anUploadGoesOnFromTheLastBatchThatWasTaken() throws InterruptedException {
    refuses = call -> call == 2;
    startNode();
    end(start(LaunchContext.of("seq", "800000")));
    manager.finish(APP);

    await().until(() -> !Files.exists(folder.resolve("logs/" + APP)));
    String whole =
        IntStream.rangeClosed(1, 800_000).mapToObj(i -> i + "\n").collect(Collectors.joining());
    assertThat(calls).hasValueGreaterThan(2);
    assertThat(stdout().equals(whole)).as("every byte came once").isTrue();
  }

  @Test
  void whatWasNeverTakenOutlastsItsRetentionAndARestart() throws InterruptedException {
    refuses = call -> true;
    startNode();
    output(LaunchContext.of("echo", "kept"));
    manager.finish(APP);
    await().until(() -> calls.get() >= 3);
    node.close();

    refuses = call -> false;
    startNode();
    await().until(() -> !Files.exists(folder.resolve("logs/" + APP)));
    assertThat(stdout()).isEqualTo("kept\n");
  }

  private void receive(HttpExchange call) throws IOException {
    byte[] body = call.getRequestBody().readAllBytes();
    boolean refused = refuses.test(calls.incrementAndGet());
    if (!refused) {
      taken.addAll(Json.parse(body).objects("logs", NodeJson::readChunk));
    }
    call.sendResponseHeaders(refused ? 503 : 204, -1);
  }

  private String stdout() {
    return taken.stream()
        .filter(chunk -> chunk.next().file().equals(LogCursor.STDOUT))
        .map(chunk -> new String(chunk.data(), UTF_8))
        .collect(Collectors.joining());
  }
}
