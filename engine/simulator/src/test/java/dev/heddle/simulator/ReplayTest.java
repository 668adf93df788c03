package dev.heddle.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.heddle.config.Config;
import dev.heddle.config.ConfigException;
import dev.heddle.core.Limits;
import dev.heddle.simulator.ReplayResult.Refusal;
import dev.heddle.simulator.ReplayResult.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replays that are small enough to work out by hand. */
class ReplayTest {
  @TempDir Path dir;
  private Path nodes;

  @BeforeEach
  void twoNodes() throws IOException {
    nodes =
        Files.writeString(
            dir.resolve("nodes.csv"),
            "sn,cpu_milli,memory_mib,gpu,model\nbig,8000,16384,1,T4\nsmall,2000,4096,1,A10\n");
  }

  private Path pods(String... rows) throws IOException {
    return Files.writeString(
        dir.resolve("pods.csv"),
        "name,cpu_milli,memory_mib,num_gpu,gpu_spec,creation_time,deletion_time\n"
            + String.join("\n", rows));
  }

  private ReplayResult replay(Path trace, double load) {
    return Replay.run(trace, nodes, Config.defaults(), null, load);
  }

  @ParameterizedTest
  @ValueSource(strings = {"fifo", "capacity"})
  void podsWaitTheirTurn(String policy) throws IOException {
    Path trace =
        pods("c,7500,100,0,,1020,1020", "a,7500,100,0,,1000,1100", "b,7500,100,0,,1010,1110");
    JsonNode json =
        new ObjectMapper()
            .readTree(Replay.run(trace, nodes, Config.defaults(), policy, 1).toJson());
    assertThat(json.get("policy").asText()).isEqualTo(policy);
    assertThat(json.get("nodes").asInt()).isEqualTo(2);
    assertThat(json.get("allocated").asInt()).isEqualTo(3);
    assertThat(json.at("/waitSeconds/p50").asInt()).isEqualTo(90);
    assertThat(json.at("/waitSeconds/p99").asInt()).isEqualTo(180);
    assertThat(json.get("simulatedSeconds").asInt()).isEqualTo(200);
    assertThat(json.get("utilisation").asDouble()).isCloseTo(0.8, within(1e-9));
    assertThat(json.at("/resources/memory-mb/granted").asInt()).isEqualTo(300);
  }

  @Test
  void loadPacksArrivalsAndLeavesRunTimes() throws IOException {
    Path trace = pods("a,8000,1,0,,0,100", "b,8000,1,0,,100,200");
    assertThat(replay(trace, 1).waits().maxMillis()).isZero();
    assertThat(replay(trace, 4).waits().maxMillis()).isEqualTo(75_000);
    assertThatThrownBy(() -> replay(trace, 0)).hasMessageContaining("--load");
    assertThatThrownBy(() -> replay(trace, Double.NaN)).hasMessageContaining("--load");
  }

  @Test
  void aPodWaitsForItsGpuModelWhileAnotherIsFree() throws IOException {
    ReplayResult result =
        replay(
            pods("a,1,1,1,A10,0,50", "b,1,1,1,A10|H100,0,50", "c,4000,1,1,A10,0,1", "d,1,1,2,,0,1"),
            1);
    assertThat(result.waits()).isEqualTo(new Waits(0, 50_000, 50_000, 50_000));
    assertThat(result.refusals())
        .containsExactly(
            new Refusal("too large for every node with an allowed GPU model", 1, "c"),
            new Refusal("too large for every node", 1, "d"));
  }

  @Test
  void aConfigurationsLimitsBindAndAreNamed() throws IOException {
    String root = "yarn.scheduler.capacity.root.";
    Path conf = dir.resolve("conf");
    Config.defaults()
        .with(
            Map.of(
                "yarn.scheduler.capacity.resource-calculator",
                "DominantResourceCalculator",
                root + "queues",
                "a,b",
                root + "a.capacity",
                "30",
                root + "a.maximum-capacity",
                "30",
                root + "b.capacity",
                "70",
                root + "a.typo",
                "1"))
        .writeTo(conf);
    Path trace =
        pods("a,2000,1,0,,0,10", "b,2000,1,0,,0,10", "c,4000,1,0,,0,10", "d,1000,9000,0,,0,10");
    ReplayResult result = Replay.run(trace, nodes, Config.load(conf, Map.of()), null, 1);
    assertThat(result.waits().maxMillis()).isEqualTo(10_000);
    assertThat(result.resources().get(0).granted()).isEqualTo(2048);
    assertThat(result.toText())
        .contains(
            "1 above the limit of the queue root.a: 6144 MB, 3 vcores",
            "1 above yarn.scheduler.maximum-allocation-mb, 8192",
            "everything runs in root.a");
    assertThat(result.warnings()).singleElement().asString().contains("root.a.typo");
  }

  @Test
  void withoutNodesItSaysWhichItChose() throws IOException {
    Path trace = pods("a,4000,100,1,T4,0,10", "b,1000,200,0,,5,10", "c,4000,100,0,,10,20");
    assertThat(Replay.run(trace, null, Config.defaults(), null, 1).toText())
        .contains("those of nodes.csv");

    Path second = Files.copy(nodes, dir.resolve("old_node_list.csv"));
    assertThatThrownBy(() -> Replay.run(trace, null, Config.defaults(), null, 1))
        .hasMessageContaining("choose one with --nodes");

    Files.delete(second);
    Files.delete(nodes);
    ReplayResult made = Replay.run(trace, null, Config.defaults(), null, 1);
    assertThat(made.allocated()).isEqualTo(3);
    assertThat(made.toText())
        .contains("on 2 nodes", "each with 200 MB, 4 vcores, 1 GPUs", "gpu_spec is not honoured");
  }

  @Test
  void moreSizesThanTheSchedulerHoldsStillAllRun() throws IOException {
    int count = Limits.SHAPES + 100;
    ReplayResult result =
        replay(
            pods(
                IntStream.rangeClosed(1, count)
                    .mapToObj(i -> "p,8000," + i + ",0,,0,1")
                    .toArray(String[]::new)),
            1);
    assertThat(result.allocated()).isEqualTo(count);
    assertThat(result.spanMillis()).isEqualTo(count * 1000L);
    assertThat(result.toText()).contains("queued outside the scheduler");
  }

  @Test
  void aReplayThatGrantsNothingStillReportsAndKeepsNamesAsText() throws IOException {
    ReplayResult result = replay(pods("a\033[2J,9000,1,0,,0,1"), 1);
    assertThat(result.unsatisfiable()).isEqualTo(1);
    assertThat(result.utilisation()).isZero();
    assertThat(result.toText() + result.toJson()).doesNotContain("\033");
  }

  @Test
  void anUnknownPolicyListsThosePresent() {
    assertThatThrownBy(() -> Replay.run(pods("a,1,1,0,,0,1"), nodes, Config.defaults(), "best", 1))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("\"best\"", "fifo", "capacity");
  }
}
