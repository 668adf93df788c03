package dev.heddle.bench.fabric;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.client.ClusterClient;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/** The load generator against real daemons, at a size that times nothing. */
class FabricTest {
  private static final String SMALL =
      "--nodes=200 --sessions=3 --masters=10 --rate=4000 --seconds=1";

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path folder;

  @Test
  void loadsAndRebuildsItsOwnResourceManager() throws Exception {
    Map<String, Double> figures = FabricSuite.run(options(""), heddle(), folder);

    assertThat(figures).containsEntry("nodes", 200.0).containsEntry("rebuiltContainers", 4000.0);
    assertThat(figures)
        .containsKey("falseExpiries")
        .extractingByKeys(
            "allocationsPerSecond",
            "allocationsPerRmCpuSecond",
            "relayedAllocationsPercent",
            "coreMicrosP99",
            "grantOverAeronRtt",
            "grantOverAeronRttP99",
            "rebuildSeconds")
        .allMatch(figure -> figure > 0 && Double.isFinite(figure));
  }

  @Test
  @Tag("slow")
  void leavesAnOperatorsResourceManagerEmptyAndFailsIfWorkIsLost() throws Exception {
    try (Daemons daemons = new Daemons(heddle(), folder)) {
      Fleet fleet = options("--queues=default --relayed=0").fleet();
      Path conf = daemons.configure(fleet);
      daemons.startManager(conf);
      Target target = new Target(conf);

      FabricOptions aimed = options("");
      aimed.conf = conf;
      assertThat(FabricSuite.run(aimed, heddle(), folder))
          .containsEntry("nodes", 200.0)
          .doesNotContainKey("rebuildSeconds");
      await().atMost(Duration.ofSeconds(60)).until(() -> target.nodes() + target.containers() == 0);

      try (LoadGenerator load = new LoadGenerator(target, fleet, new InetSocketAddress(0))) {
        load.start();
        load.warmUp(4000, Duration.ZERO);
        ClusterClient cluster = ClusterClient.of(conf);
        cluster.applications().stream()
            .filter(application -> !application.state().isFinal())
            .limit(1)
            .forEach(application -> cluster.kill(application.id()));
        assertThatThrownBy(() -> load.hold(Duration.ofSeconds(60)))
            .hasMessageMatching(".*(is told to SHUTDOWN|must stop a container).*");
      }
    }
  }

  @Test
  void hostsAreLoopbackAddressesThatGiveTheirNodeBack() {
    for (int node = 0; node < 2_000_000; node += 83) {
      byte[] host = Fleet.host(node).getBytes(US_ASCII);
      assertThat(Fleet.nodeOf(host, host.length)).isEqualTo(node);
    }
    assertThat(Fleet.host(1_999_999)).isEqualTo("127.32.249.250");
    Fleet fleet = new FabricOptions().fleet();
    assertThat(IntStream.range(0, fleet.nodes()).filter(fleet::isRelayed)).hasSize(2000);
  }

  @Test
  void aLateThreadIsChargedForItsWorkButNotForItsSleep() {
    Ticker ticker = new Ticker();
    long start = System.nanoTime();
    ticker.setRate(1000, start);
    assertThat(ticker.isDue(start + 999_999)).isFalse();
    ticker.woke(start + 1_500_000);

    assertThat(ticker.isDue(start + 9_000_000)).isTrue();
    assertThat(List.of(ticker.take() - start, ticker.take() - start))
        .containsExactly(1_500_000L, 2_000_000L);
  }

  @Test
  void aQuantileIsOfTheValuesSinceTheEarlierScrape() {
    String text =
        "# TYPE t histogram%nt_bucket{le=\"1.0E-5\"} %d%nt_bucket{le=\"0.001\"} %d%nt_bucket{le=\"+Inf\"} %2$d%nt_count %2$d%n";
    Scrape before = new Scrape(text.formatted(5000, 5000));
    Scrape after = new Scrape(text.formatted(5098, 5100));

    assertThat(after.quantileSince(before, "t", 0.98)).isEqualTo(1e-5);
    assertThat(after.quantileSince(before, "t", 0.99)).isEqualTo(1e-3);
    assertThatThrownBy(() -> after.quantileSince(after, "t", 0.5)).hasMessageContaining("empty");
  }

  private static FabricOptions options(String more) {
    return CommandLine.populateCommand(new FabricOptions(), (SMALL + " " + more).split(" +", 0));
  }

  private static List<String> heddle() {
    Path jar = Path.of(System.getProperty("heddle.root"), "engine/cli/target/heddle.jar");
    assumeTrue(Files.exists(jar), "the heddle command has not been packaged");
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    return List.of(java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", jar.toString());
  }
}
