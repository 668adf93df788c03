package dev.heddle.simulator;

import static dev.heddle.simulator.Replays.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.heddle.config.Config;
import dev.heddle.config.ConfigException;
import dev.heddle.core.Limits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replays of pods that are small enough to work out by hand. */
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

  private JsonNode replay(Path trace, double load) {
    return json(new Replay(trace).nodes(nodes).load(load).run());
  }

  @ParameterizedTest
  @ValueSource(strings = {"fifo", "capacity"})
  void podsWaitTheirTurn(String policy) throws IOException {
    Path trace =
        pods("c,7500,100,0,,1020,1020", "a,7500,100,0,,1000,1100", "b,7500,100,0,,1010,1110");
    JsonNode json = json(new Replay(trace).nodes(nodes).under(Config.defaults(), policy).run());
    assertThat(json.get("policy").asText()).isEqualTo(policy);
    assertThat(json.get("nodes").asInt()).isEqualTo(2);
    assertThat(json.get("allocated").asInt()).isEqualTo(3);
    assertThat(json.at("/waitSeconds/p50").asInt()).isEqualTo(90);
    assertThat(json.at("/waitSeconds/p99").asInt()).isEqualTo(180);
    assertThat(json.at("/jobSeconds/max").asInt()).isEqualTo(190);
    assertThat(json.get("simulatedSeconds").asInt()).isEqualTo(200);
    assertThat(json.get("utilisation").asDouble()).isCloseTo(0.8, within(1e-9));
    assertThat(json.at("/resources/memory-mb/granted").asInt()).isEqualTo(300);
  }

  @Test
  void loadPacksArrivalsAndLeavesRunTimes() throws IOException {
    Path trace = pods("a,8000,1,0,,0,100", "b,8000,1,0,,100,200");
    assertThat(replay(trace, 1).at("/waitSeconds/max").asInt()).isZero();
    assertThat(replay(trace, 4).at("/waitSeconds/max").asInt()).isEqualTo(75);
    for (double load : new double[] {0, Double.NaN, Double.POSITIVE_INFINITY}) {
      assertThatThrownBy(() -> replay(trace, load)).hasMessageContaining("--load");
    }
  }

  @Test
  void theNodeCountCutsOrRepeatsTheList() throws IOException {
    Path trace = pods("a,8000,1,0,,0,100", "b,8000,1,0,,0,100");
    assertThat(json(new Replay(trace).nodeCount(1).run()).at("/resources/vcores/capacity").asInt())
        .isEqualTo(8);
    assertThat(json(new Replay(trace).nodeCount(3).run()).at("/simulatedSeconds").asInt())
        .isEqualTo(100);
    assertThatThrownBy(() -> new Replay(trace).nodeCount(0)).hasMessageContaining("--node-count");
  }

  @Test
  void aPodWaitsForItsGpuModelWhileAnotherIsFree() throws IOException {
    JsonNode json =
        replay(
            pods("a,1,1,1,A10,0,50", "b,1,1,1,A10|H100,0,50", "c,4000,1,1,A10,0,1", "d,1,1,2,,0,1"),
            1);
    assertThat(json.at("/waitSeconds/max").asInt()).isEqualTo(50);
    assertThat(json.findValuesAsText("example")).containsExactly("c", "d");
    assertThat(json.findValuesAsText("reason").get(0)).contains("No node with the GPU model A10");
    assertThat(json.findValuesAsText("reason").get(1)).contains("yarn.io/gpu");
  }

  @Test
  void withoutNodesItSaysWhichItChose() throws IOException {
    Path trace = pods("a,4000,100,1,T4,0,10", "b,1000,200,0,,5,10", "c,4000,100,0,,10,20");
    assertThat(new Replay(trace).run().toText()).contains("those of nodes.csv");

    Path second = Files.copy(nodes, dir.resolve("old_node_list.csv"));
    assertThatThrownBy(() -> new Replay(trace).run())
        .hasMessageContaining("choose one with --nodes");

    Files.delete(second);
    Files.delete(nodes);
    ReplayResult made = new Replay(trace).run();
    assertThat(json(made).get("allocated").asInt()).isEqualTo(3);
    assertThat(made.toText())
        .contains("on 2 nodes", "each with 200 MB, 4 vcores and 1 GPU", "gpu_spec is not honoured");
  }

  @Test
  void moreSizesThanTheSchedulerHoldsStillAllRun() throws IOException {
    int count = Limits.SHAPES + 100;
    JsonNode json =
        replay(
            pods(
                IntStream.rangeClosed(1, count)
                    .mapToObj(i -> "p,8000," + i + ",0,,0,1")
                    .toArray(String[]::new)),
            1);
    assertThat(json.get("allocated").asInt()).isEqualTo(count);
    assertThat(json.get("simulatedSeconds").asInt()).isEqualTo(count);
    assertThat(json.get("notes").toString()).contains("queued outside the scheduler");
  }

  @Test
  void aReplayThatGrantsNothingStillReportsAndKeepsNamesAsText() throws IOException {
    ReplayResult result = new Replay(pods("a\033[2J,9000,1,0,,0,1")).run();
    assertThat(json(result).get("unsatisfiable").asInt()).isEqualTo(1);
    assertThat(json(result).get("utilisation").asDouble()).isZero();
    assertThat(result.toText() + result.toJson() + result.toHtml()).doesNotContain("\033", "NaN");
  }

  @Test
  void anUnknownPolicyListsThosePresent() {
    assertThatThrownBy(
            () -> new Replay(pods("a,1,1,0,,0,1")).under(Config.defaults(), "best").run())
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("\"best\"", "fifo", "fair");
  }
}
