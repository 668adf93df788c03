package dev.heddle.simulator;

import static dev.heddle.simulator.Replays.fair;
import static dev.heddle.simulator.Replays.job;
import static dev.heddle.simulator.Replays.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.heddle.config.Config;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a configuration does to a replay, on one node that holds ten containers. */
class ConfigurationTest {
  private static final String A_AND_B =
      "<queue name='a'><weight>3</weight></queue><queue name='b'/>";
  private static final String PREEMPTING =
      "<defaultFairSharePreemptionTimeout>10</defaultFairSharePreemptionTimeout>"
          + "<defaultFairSharePreemptionThreshold>1</defaultFairSharePreemptionThreshold>"
          + "<queue name='a'/><queue name='b'/>";
  private static final String[] PREEMPTION_ON = {"yarn.scheduler.fair.preemption", "true"};

  @TempDir Path dir;

  private Replay replay(String trace, String allocations, String... settings) throws IOException {
    return new Replay(Files.writeString(dir.resolve("trace"), trace))
        .under(fair(dir.resolve("conf"), allocations, settings), null);
  }

  private static String gang(int number, int start, int seconds, int processors) {
    return number + " " + start + " -1 " + seconds + " " + processors + " -1".repeat(13) + "\n";
  }

  private static List<Integer> each(JsonNode json, String field) {
    return json.get("queues").findValues(field).stream().map(JsonNode::asInt).toList();
  }

  @Test
  void queuesThatTheTraceNamesShareByWeight() throws IOException {
    JsonNode json =
        json(
            replay(job("a", "u", 0, 150, 10) + job("b", "u", 0, 50, 10), A_AND_B)
                .nodeCount(2)
                .run());
    assertThat(json.get("simulatedSeconds").asInt()).isEqualTo(100);
    assertThat(json.findValuesAsText("path")).containsExactly("root.a", "root.b");
    for (String field : List.of("guaranteedShare", "meanShare", "peakShare")) {
      assertThat(json.findValues(field)).extracting(JsonNode::asDouble).containsExactly(0.75, 0.25);
    }
  }

  @Test
  void placementRulesGoByTheTracesUserAndRejectedJobsAreCounted() throws IOException {
    String rules =
        "<queuePlacementPolicy><rule name='user' create='false'/><rule name='reject'/></queuePlacementPolicy>";
    JsonNode json =
        json(replay(job("a", "b", 0, 2, 1) + job("a", "stranger", 0, 5, 1), A_AND_B + rules).run());
    assertThat(each(json, "allocated")).containsExactly(0, 2);
    assertThat(json.get("rejectedJobs").asInt()).isEqualTo(1);
    assertThat(json.get("unsatisfiable").asInt()).isEqualTo(5);
    assertThat(json.findValue("reason").asText()).startsWith("rejected:").contains("stranger");
  }

  @Test
  void jobsWithNoQueueAreDealtOutPastRulesAndAccessLists() throws IOException {
    String closed =
        "<queue name='root'><aclSubmitApps> </aclSubmitApps><aclAdministerApps> </aclAdministerApps>"
            + A_AND_B
            + "</queue>";
    Replay replay = replay("job\t0\t0\t1\t0\t0\n".repeat(12), closed);
    assertThat(replay.run().toText())
        .contains("names no queues", "in proportion to their guarantees");
    assertThat(each(json(replay.run()), "allocated")).containsExactly(9, 3);
    assertThat(each(json(replay.queues("even").run()), "allocated")).containsExactly(6, 6);
    assertThat(each(json(replay.queues("root.a, b=5").run()), "allocated")).containsExactly(2, 10);
    assertThat(json(replay.queues("rules").run()).get("rejectedJobs").asInt()).isEqualTo(12);
    assertThatThrownBy(() -> replay.queues("c").run())
        .hasMessageContainingAll("\"c\"", "root.a, root.b");
    assertThatThrownBy(() -> replay.queues("a=-1").run()).hasMessageContaining("above 0");
  }

  @Test
  void aComparisonKeepsEachJobInItsQueue() throws IOException {
    Config second =
        fair(dir.resolve("second"), "<queue name='a'/><queue name='c'><weight>9</weight></queue>");
    ReplayResult result =
        replay("job\t0\t0\t1\t0\t0\n".repeat(12), A_AND_B).comparedWith(second, null).run();
    assertThat(each(json(result).get("compared"), "jobs")).containsExactly(9, 3);
    assertThat(result.toText()).contains("B: Each job keeps", "3 jobs whose queue is gone");
  }

  @Test
  void whatALimitCouldNeverAllowIsSetAsideWithTheSchedulersReason() throws IOException {
    String capped =
        "<queue name='a'><maxResources>4096 mb, 4 vcores</maxResources><maxRunningApps>1</maxRunningApps></queue>";
    JsonNode json =
        json(
            replay(
                    "; MaxProcs: 10\n" + gang(1, 0, 9, 11) + gang(2, 0, 9, 5) + gang(3, 0, 9, 4),
                    capped)
                .run());
    assertThat(json.get("allocated").asInt()).isEqualTo(4);
    assertThat(json.get("simulatedSeconds").asInt()).isEqualTo(9);
    assertThat(json.findValuesAsText("reason"))
        .hasSize(2)
        .allMatch(reason -> reason.contains("maxResources"));
  }

  @Test
  void aQueueThatRunsNothingDoesNotHangTheReplay() throws IOException {
    JsonNode json =
        json(
            replay(
                    job("a", "u", 0, 3, 1),
                    "<queue name='a'><maxRunningApps>0</maxRunningApps></queue>")
                .run());
    assertThat(json.get("unsatisfiable").asInt()).isEqualTo(3);
    assertThat(json.findValue("reason").asText()).contains("maxRunningApps");
  }

  @Test
  void aContainerAboveTheMaximumNamesTheSetting() throws IOException {
    String large =
        job("a", "u", 0, 3, 1).replace("\"count\"", "\"container.memory-mb\": 9000, \"count\"");
    assertThat(replay(large, A_AND_B).run().toText())
        .contains("3 containers", "yarn.scheduler.maximum-allocation-mb");
  }

  @Test
  void preemptedWorkRunsAgainFromItsStart() throws IOException {
    String trace = job("a", "u", 0, 10, 1000) + job("b", "u", 100, 4, 50);
    JsonNode calm = json(replay(trace, PREEMPTING).run());
    assertThat(calm.get("preempted").asInt()).isZero();
    assertThat(calm.at("/queues/1/waitSeconds/max").asInt()).isEqualTo(900);

    JsonNode json = json(replay(trace, PREEMPTING, PREEMPTION_ON).run());
    double waited = json.at("/queues/1/waitSeconds/max").asDouble();
    assertThat(waited).isBetween(10.0, 40.0);
    assertThat(each(json, "preempted")).containsExactly(4, 0);
    assertThat(each(json, "allocated")).containsExactly(10, 4);
    assertThat(json.get("lostSeconds").asDouble()).isCloseTo(4 * (100 + waited), within(8.0));
    assertThat(json.get("simulatedSeconds").asDouble())
        .isCloseTo(100 + waited + 50 + 1000, within(0.001));
  }

  @Test
  void aGangWaitsUntilAllOfItFitsAndNothingIsPreemptedForIt() throws IOException {
    String trace = "; MaxProcs: 10\n" + gang(1, 0, 1000, 9) + gang(2, 100, 50, 2);
    assertThat(json(replay(trace, PREEMPTING).run()).at("/queues/1/waitSeconds/p50").asInt())
        .isEqualTo(900);
    JsonNode json = json(replay(trace, PREEMPTING, PREEMPTION_ON).run());
    assertThat(each(json, "preempted")).containsExactly(0, 0);
    assertThat(each(json, "allocated")).containsExactly(9, 2);
  }

  @Test
  void aProcessorHoldsOneContainerWhateverTheMinimum() throws IOException {
    String trace = gang(1, 0, 10, 4) + gang(2, 0, 10, 4);
    JsonNode json =
        json(replay(trace, A_AND_B, "yarn.scheduler.minimum-allocation-mb", "4096").run());
    assertThat(json.get("simulatedSeconds").asInt()).isEqualTo(20);
    assertThat(json.get("utilisation").asDouble()).isEqualTo(1);
  }
}
