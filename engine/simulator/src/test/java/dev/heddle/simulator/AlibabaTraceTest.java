package dev.heddle.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.config.Config;
import dev.heddle.simulator.ReplayResult.Use;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The published trace, against figures that were computed from its files without Heddle. */
class AlibabaTraceTest {
  private static final Path FOLDER =
      Path.of(System.getProperty("heddle.root"), "../shared/traces/alibaba");
  private static final Path NODES = FOLDER.resolve("openb_node_list_all_node.csv");

  @TempDir Path dir;

  @BeforeEach
  void needsTheTrace() {
    assumeTrue(Files.isDirectory(FOLDER), "the Alibaba trace is not in ../shared");
  }

  private static Path pods(String list) {
    return FOLDER.resolve("openb_pod_list_" + list + ".csv");
  }

  private static ReplayResult replay(Path pods, double load) {
    return Replay.run(pods, NODES, Config.defaults(), null, load);
  }

  @Test
  void everyPodOfTheDefaultListRuns() {
    ReplayResult result = replay(pods("default"), 1);
    assertThat(result.nodes()).isEqualTo(1523);
    assertThat(result.requested()).isEqualTo(8152).isEqualTo(result.allocated());
    assertThat(result.resources())
        .extracting(Use::capacity)
        .containsExactly(612_028_416L, 125_514L, 6212L);
    // One pod asks for no memory, and gets the minimum of 1 MB.
    assertThat(result.resources())
        .extracting(Use::granted)
        .containsExactly(303_546_211L + 1, 88_697L, 7433L);
    assertThat(result.waits().maxMillis()).isZero();
  }

  @Test
  void fromCreationToDeletionThePeakIsTheKnownOne() throws IOException {
    Path lifetimes =
        Files.writeString(
            dir.resolve("pods.csv"),
            Files.readString(pods("default")).replace("scheduled_time", "unused"));
    ReplayResult result = replay(lifetimes, 1);
    assertThat(result.spanMillis()).isEqualTo(12_902_960_000L);
    assertThat(result.resources().get(0).peak()).isEqualTo(2_509_012);
    assertThat(result.resources().get(2).peak()).isEqualTo(71);
  }

  @Test
  void onePodFitsNoNodeOfItsModel() {
    ReplayResult result = replay(pods("gpuspec33"), 1);
    assertThat(result.allocated()).isEqualTo(8151);
    assertThat(result.refusals())
        .extracting(ReplayResult.Refusal::example)
        .containsExactly("openb-pod-1639");
  }

  @Test
  void theListWithoutTimesRunsInWaves() {
    ReplayResult result = replay(pods("multigpu50"), 1);
    assertThat(result.allocated()).isEqualTo(9061);
    assertThat(result.resources())
        .extracting(Use::granted)
        .containsExactly(530_427_459L + 1, 141_475L, 12_705L);
    assertThat(result.spanMillis()).isGreaterThanOrEqualTo(3 * 3_600_000L);
  }

  @Test
  void hadoopsDefaultMaximumRefusesMostPods() {
    assertThat(
            Replay.run(pods("default"), NODES, Config.load(dir, Map.of()), null, 1).unsatisfiable())
        .isEqualTo(6512);
  }

  @Test
  void aContendedReplayGivesTheSameOutputTwice() {
    ReplayResult result = replay(pods("gpuspec33"), 1e6);
    assertThat(result.waits().p99Millis()).isPositive();
    assertThat(replay(pods("gpuspec33"), 1e6).toJson()).isEqualTo(result.toJson());
  }
}
