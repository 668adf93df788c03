package dev.heddle.resourcemanager;

import static dev.heddle.resourcemanager.FakeMaster.anywhere;
import static dev.heddle.resourcemanager.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.config.Address;
import dev.heddle.config.ClusterSettings;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.internal.Subject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class MonitoringTest extends ClusterTestBase {
  private static final HttpClient HTTP = HttpClient.newHttpClient();

  @Test
  void countsWhatHappensAndTellsPromptGrantsFromLateOnes() {
    start();
    FakeNode node = cluster.addNode(2048);
    FakeMaster master = cluster.runUnmanaged();
    ContainerId first = master.obtain();
    master.obtain();
    master.allocate(anywhere(1));
    expect(
        Map.of(
            "containers_granted_total", 2,
            "containers", 2,
            "containers_pending", 1,
            "asks_total", 3,
            "ask_to_grant_seconds_count", 2,
            "ask_wait_seconds_count", 0,
            "allocated{resource=\"memory-mb\"}", 2048,
            "nodes{state=\"running\"}", 1,
            "queue_pending{node_label=\"\",queue=\"root.default\",resource=\"memory-mb\"}", 1024,
            "queue_applications{queue=\"root\",state=\"admitted\"}", 1));

    node.finished(first, 3, "");
    master.nextGrant();
    cluster.kill(master.id());
    expect(
        Map.of(
            "containers_completed_total{outcome=\"failed\"}", 1,
            "containers_pending", 0,
            "ask_to_grant_seconds_count", 2,
            "ask_wait_seconds_count", 1,
            "applications{state=\"running\"}", 0,
            "applications_ended_total{state=\"killed\"}", 1,
            "ledger_uncommitted", 0));
    assertThat(get("/metrics/nodes").body()).contains("\"targets\":[\"" + node.id + "\"]");
  }

  @Test
  void anAskThatWaitsDoesNotStopOthersBeingTimed() {
    start();
    cluster.addNode(2048);
    FakeMaster master = cluster.runUnmanaged();
    master.obtain();
    master.allocate(new FakeMaster.Request(9, "*", 1, 2048, 1));
    master.obtain();
    expect(Map.of("ask_to_grant_seconds_count", 2, "containers_pending", 1));
  }

  @Test
  void busyMastersAreSampled() {
    Meters meters = new Meters();
    for (int i = 0; i < 100_000; i++) {
      assertThat(meters.countAsk()).isTrue();
    }
    long now = System.nanoTime();
    meters.endCycle(now + 1_000_000_000L, 0, true);
    int timed = 0;
    for (int i = 0; i < 100_000; i++) {
      timed += meters.countAsk() ? 1 : 0;
    }
    assertThat(timed).isEqualTo(Meters.TIMED_ASKS_PER_SECOND);
    meters.endCycle(now + 2_000_000_000L, 0, true);
    meters.endCycle(now + 3_000_000_000L, 0, true);
    assertThat(List.of(meters.countAsk(), meters.countAsk()))
        .as("all, once it is quiet")
        .containsOnly(true);
  }

  @Test
  void aStuckSchedulerFailsBothChecksAndCanStillBeScraped() {
    start(ClusterSettings.STUCK_AFTER.key(), "300");
    expectStatus("UP", 200, 200);
    CompletableFuture<Void> release = new CompletableFuture<>();
    var unused = cluster.ledger.onSchedulerThread(release::join);
    try {
      expectStatus("STUCK", 503, 503);
      Map<String, Double> series = scrape();
      assertThat(series.get("status{status=\"stuck\"}")).isOne();
      assertThat(series.get("commands_waiting")).isPositive();
      assertThat(series).doesNotContainKey("containers_pending");
    } finally {
      release.complete(null);
    }
    expectStatus("UP", 200, 200);
  }

  @Test
  void itIsReadyOnlyOnceItsNodesAreBackAndWhileItLeads() {
    start();
    FakeNode node = cluster.addNode(2048);
    eventually(() -> assertThat(cluster.store.keySet()).anyMatch(key -> key.startsWith("node")));
    cluster.restart(ClusterSettings.RECOVERY_WAIT.key(), "600000");
    expectStatus("RECOVERING", 200, 503);
    node.returnWith(2048);
    expectStatus("UP", 200, 200);
    expect(Map.of("epoch", 1));

    cluster.term.leading = false;
    expectStatus("NO_QUORUM", 200, 503);
  }

  @Test
  void showsALedgerThatDoesNotCommit() {
    start();
    var application = cluster.managed();
    cluster.ledger.hold();
    var submitted = TestCluster.inBackground(() -> cluster.submit(application));
    eventually(() -> assertThat(scrape().get("ledger_uncommitted")).isPositive());
    cluster.ledger.release();
    submitted.join();
    expect(Map.of("ledger_uncommitted", 0));
  }

  @Test
  void aStandbyAnswersForItselfAndIsNotReady() throws IOException {
    start();
    int port;
    try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    Address address = new Address("127.0.0.1", port);
    var config = TestCluster.config(ClusterSettings.RM_HTTP_ADDRESS.key(), address.toString());
    try (Standby standby = new Standby(config, cluster.keys)) {
      standby.follow(cluster.rm.httpAddress());
      assertThat(get(address, "/health").statusCode()).isEqualTo(200);
      assertThat(get(address, "/ready").statusCode()).isEqualTo(503);
      assertThat(get(address, "/metrics/nodes").body()).isEqualTo("[]");
      assertThat(get(address, "/metrics").body())
          .contains("heddle_rm_status{status=\"standby\"} 1", "heddle_rm_leader_known 1");
    }
  }

  private void expectStatus(String status, int health, int readiness) {
    eventually(
        () -> {
          assertThat(get("/ready").body()).contains("\"" + status + "\"");
          assertThat(get("/ready").statusCode()).isEqualTo(readiness);
          assertThat(get("/health").statusCode()).isEqualTo(health);
        });
  }

  private void expect(Map<String, Integer> values) {
    eventually(
        () -> {
          Map<String, Double> series = scrape();
          values.forEach(
              (name, value) -> assertThat(series.get(name)).as(name).isEqualTo((double) value));
        });
  }

  private Map<String, Double> scrape() {
    return get("/metrics")
        .body()
        .lines()
        .filter(line -> line.startsWith("heddle_rm_"))
        .map(line -> line.substring("heddle_rm_".length()).split(" ", 2))
        .collect(Collectors.toMap(cells -> cells[0], cells -> Double.valueOf(cells[1])));
  }

  private HttpResponse<String> get(String path) {
    return get(cluster.rm.httpAddress(), path);
  }

  private HttpResponse<String> get(Address address, String path) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://" + address + path))
            .header("Authorization", "Bearer " + cluster.keys.issue(1, Subject.MONITOR).text())
            .build();
    return HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
  }
}
