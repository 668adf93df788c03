package dev.heddle.nodemanager;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.heddle.config.ClusterSettings;
import dev.heddle.config.HealthSettings;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.internal.Subject;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class MonitoringTest extends NodeFixture {
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  @Test
  void countsItsContainers() throws InterruptedException {
    startNode();
    end(start(LaunchContext.of("true")));
    end(start(LaunchContext.of("false")));
    start(shell(gate("never")));
    expect(
        "heddle_nm_containers_started_total 3.0",
        "heddle_nm_containers_completed_total{outcome=\"succeeded\"} 1.0",
        "heddle_nm_containers_completed_total{outcome=\"failed\"} 1.0",
        "heddle_nm_localisation_seconds_count 3",
        "heddle_nm_containers 1.0",
        "heddle_nm_allocated{resource=\"memory-mb\"} 512.0",
        "heddle_nm_registrations_total 1.0");
  }

  @Test
  void isReadyOnlyWhileHealthyAndRegistered() throws Exception {
    settings.put(HealthSettings.DISK_INTERVAL.key(), "20");
    startNode();
    expectStatus("UP", 200, 200);

    Files.move(folder.resolve("logs"), folder.resolve("moved"));
    Files.writeString(folder.resolve("file"), "");
    Files.move(folder.resolve("file"), folder.resolve("logs"), REPLACE_EXISTING);
    expectStatus("UNHEALTHY", 200, 503);
    assertThat(get("/ready").body()).as("anyone may ask").doesNotContain(folder.toString());
    expect("heddle_nm_folders_failed 1.0");
    Files.delete(folder.resolve("logs"));
    expectStatus("UP", 200, 200);

    manager.close();
    expectStatus("UNREGISTERED", 200, 503);
  }

  @Test
  void aMainThreadThatHangsOnADiskFailsTheHealthCheck() throws Exception {
    settings.put(ClusterSettings.STUCK_AFTER.key(), "300");
    // Opening a pipe that nobody reads blocks as a dead mount does.
    Path pipe = Files.createDirectories(folder.resolve("local one/state")).resolve("epoch.new");
    assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor()).isZero();
    adopt(NodeManager.start(config(), KEYS, clock));
    try {
      await().until(() -> !manager.registrations.isEmpty());
      expectStatus("STUCK", 503, 503);
      expect("heddle_nm_status{status=\"stuck\"} 1.0");
    } finally {
      assertThat(new ProcessBuilder("cat", pipe.toString()).start().waitFor()).isZero();
    }
    expectStatus("UP", 200, 200);
  }

  private void expectStatus(String status, int health, int readiness) {
    await()
        .untilAsserted(
            () -> {
              assertThat(get("/ready").body()).contains("\"" + status + "\"");
              assertThat(get("/ready").statusCode()).isEqualTo(readiness);
              assertThat(get("/health").statusCode()).isEqualTo(health);
            });
  }

  private void expect(String... lines) {
    await().untilAsserted(() -> assertThat(get("/metrics").body().lines()).contains(lines));
  }

  private HttpResponse<String> get(String path) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://" + nodeId + path))
            .header("Authorization", "Bearer " + KEYS.issue(1, Subject.MONITOR).text())
            .build();
    return HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
  }
}
