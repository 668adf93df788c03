package dev.heddle.simulator;

import static dev.heddle.simulator.Replays.job;
import static dev.heddle.simulator.Replays.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.heddle.config.Config;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The published traces, against figures that were computed from their files without Heddle. */
class PublishedTracesTest {
  private static final Path SHARED = Path.of(System.getProperty("heddle.root"), "../shared");
  private static final Path TRACES = SHARED.resolve("traces");
  private static final Path SWF = TRACES.resolve("swf/NASA-iPSC-1993-3.1-cln.swf");

  @TempDir Path dir;

  @BeforeEach
  void needsTheTraces() {
    assumeTrue(Files.isDirectory(TRACES), "the published traces are not in ../shared");
  }

  private static Path pods(String list) {
    return TRACES.resolve("alibaba/openb_pod_list_" + list + ".csv");
  }

  private static Path swim(String sample) {
    return TRACES.resolve(
        "swim/FB-" + sample.replace("_", "_samples_24_times_1hr_0_").replaceAll("_$", "") + ".tsv");
  }

  private static Path sls(String name) {
    return TRACES.resolve("sls/" + name + ".json");
  }

  private static List<Long> each(JsonNode json, String field) {
    return json.get("resources").findValues(field).stream().map(JsonNode::asLong).toList();
  }

  @Test
  void everyPodOfAlibabasDefaultListRuns() {
    JsonNode json = json(new Replay(pods("default")).run());
    assertThat(json.get("nodes").asInt()).isEqualTo(1523);
    assertThat(json.get("allocated").asInt()).isEqualTo(8152);
    assertThat(each(json, "capacity")).containsExactly(612_028_416L, 125_514L, 6212L);
    // One pod asks for no memory, and gets the minimum of 1 MB.
    assertThat(each(json, "granted")).containsExactly(303_546_211L + 1, 88_697L, 7433L);
    assertThat(json.at("/waitSeconds/max").asInt()).isZero();
  }

  @Test
  void fromCreationToDeletionThePeakIsTheKnownOne() throws IOException {
    Path lifetimes =
        Files.writeString(
            dir.resolve("pods.csv"),
            Files.readString(pods("default")).replace("scheduled_time", "unused"));
    JsonNode json =
        json(
            new Replay(lifetimes)
                .nodes(TRACES.resolve("alibaba/openb_node_list_all_node.csv"))
                .run());
    assertThat(json.get("simulatedSeconds").asInt()).isEqualTo(12_902_960);
    assertThat(each(json, "peak")).startsWith(2_509_012L).endsWith(71L);
  }

  @Test
  void underContentionOnePodFitsNoNodeOfItsModelAndTheOutputRepeats() {
    Replay replay = new Replay(pods("gpuspec33")).load(1e6);
    ReplayResult result = replay.run();
    assertThat(json(result).get("allocated").asInt()).isEqualTo(8151);
    assertThat(json(result).findValuesAsText("example")).containsExactly("openb-pod-1639");
    assertThat(json(result).at("/waitSeconds/p99").asDouble()).isPositive();
    ReplayResult again = replay.run();
    assertThat(again.toJson() + again.toHtml()).isEqualTo(result.toJson() + result.toHtml());
  }

  @Test
  @Tag("slow")
  void theListWithoutTimesRunsInWaves() {
    JsonNode json = json(new Replay(pods("multigpu50")).run());
    assertThat(each(json, "granted")).containsExactly(530_427_459L + 1, 141_475L, 12_705L);
    assertThat(json.get("simulatedSeconds").asInt()).isGreaterThanOrEqualTo(3 * 3600);
  }

  @Test
  void hadoopsDefaultMaximumRefusesMostPods() {
    Replay replay = new Replay(pods("default")).under(Config.load(dir, Map.of()), null);
    assertThat(json(replay.run()).get("unsatisfiable").asInt()).isEqualTo(6512);
  }

  @ParameterizedTest
  @CsvSource({
    "2009_first50jobs,50,168,48",
    "2009_,5894,205713,21895",
    "2010_,24442,8084865,422115"
  })
  void swimHasTheKnownMapsAndReduces(String sample, int jobs, long maps, long reduces) {
    List<Job> read = Trace.read(swim(sample)).jobs();
    long[] byPhase = new long[2];
    read.forEach(job -> job.tasks().forEach(tasks -> byPhase[tasks.phase()] += tasks.count()));
    assertThat(read).hasSize(jobs);
    assertThat(byPhase).containsExactly(maps, reduces);
  }

  @Test
  void nasasGangsAllRunAndSomeMustWait() {
    JsonNode json = json(new Replay(SWF).run());
    assertThat(json.get("nodes").asInt()).isEqualTo(128);
    assertThat(json.get("jobs").asInt()).isEqualTo(18_239);
    assertThat(json.get("allocated").asInt()).isEqualTo(309_953);
    assertThat(json.get("simulatedSeconds").asInt()).isEqualTo(7_949_022);
    assertThat(json.get("utilisation").asDouble())
        .isCloseTo(474_238_015.0 / 7_949_022 / 128, within(1e-6));
    assertThat(json.at("/waitSeconds/max").asInt()).isPositive();
  }

  @ParameterizedTest
  @CsvSource({"inputsls,3,5,91566", "2jobs2min-rumen-jh,4,192,3986286"})
  void slsAndRumenRunForTheKnownTime(String name, int nodes, int containers, double millis) {
    Outcome outcome = new Replay(sls(name)).run().outcomes.get(0);
    assertThat(outcome.resources().get(1).capacity()).isEqualTo(nodes * 10L);
    assertThat(outcome.total().allocated()).isEqualTo(containers);
    assertThat(outcome.total().held(1).area()).isEqualTo(millis);
  }

  @ParameterizedTest
  @CsvSource({"nodes,19,194560", "nodes-with-resources,4,28672"})
  void slsNodeListsAreRead(String name, int nodes, int memory) {
    JsonNode json = json(new Replay(sls("inputsls")).nodes(sls(name)).run());
    assertThat(json.get("nodes").asInt()).isEqualTo(nodes);
    assertThat(json.at("/resources/memory-mb/capacity").asInt()).isEqualTo(memory);
    assertThat(json.get("allocated").asInt()).isEqualTo(5);
  }

  @Test
  void theSyntheticJobsGoToTheirQueueInTheSampleConfiguration() {
    Config config = Config.load(SHARED.resolve("configs/hadoop-sls"), Map.of());
    JsonNode json = json(new Replay(sls("syn")).under(config, null).run());
    assertThat(json.get("nodes").asInt()).isEqualTo(20);
    assertThat(json.at("/queues/0/path").asText()).isEqualTo("root.sls_queue_1");
    assertThat(json.at("/queues/0/jobs").asInt()).isEqualTo(10);
    assertThat(json.at("/queues/0/allocated").asInt()).isBetween(80, 120);
  }

  @Test
  @Tag("slow")
  void theLargestTracesRunWhole() {
    assertThat(json(new Replay(swim("2010_")).run()).get("allocated").asInt())
        .isEqualTo(8_084_865 + 422_115);
    assertThat(json(new Replay(SWF).load(10).run()).get("allocated").asInt()).isEqualTo(309_953);
  }
}
