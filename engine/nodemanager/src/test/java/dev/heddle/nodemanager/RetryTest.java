package dev.heddle.nodemanager;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.heddle.config.ContainerSettings;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.RetryPolicy;
import dev.heddle.protocol.internal.Json;
import dev.heddle.protocol.internal.RetryJson;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RetryTest extends NodeFixture {
  /** Sets $run, from a file that outlasts each run. */
  private static final String COUNT = "echo >>runs; run=$(wc -l <runs); echo $run; ";

  @BeforeEach
  void retryAtOnce() {
    settings.put(ContainerSettings.LEAST_RETRY_INTERVAL.key(), "0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "off"})
  void aPolicyDecidesWhichFailuresRunAgainAndHowOften(String cgroups) throws InterruptedException {
    settings.put(ContainerSettings.CGROUPS.key(), cgroups);
    startNode();
    assertRuns(RetryPolicy.NEVER, "exit 1", 1, 1);
    assertRuns(RetryPolicy.always(2, Duration.ZERO), "exit 1", 3, 1);
    assertRuns(RetryPolicy.always(RetryPolicy.FOREVER, Duration.ZERO), "[ $run = 5 ]", 5, 0);
    assertRuns(RetryPolicy.onExitCodes(Set.of(1, 2), 9, Duration.ZERO), "exit $run", 3, 3);
  }

  @Test
  void aStopEndsTheWaitForTheNextRun() throws InterruptedException {
    startNode();
    ContainerId id = start(RetryPolicy.always(1, Duration.ofDays(1)), "exit 1");
    pids(id, 1);
    await().until(() -> ProcessHandle.current().children().findAny().isEmpty());
    manager.stop(id, ExitStatus.PREEMPTED, "needed elsewhere");
    // The order may also have come between the exit and the wait.
    assertThat(end(id).exitStatus()).isIn(ExitStatus.PREEMPTED, 1);
    assertThat(pids(id, 1)).isEqualTo(List.of(1L));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"interval-ms\": 5}",
        "{\"retries\": -2}",
        "{\"retries\": 1, \"count\": 1}",
        "{\"retries\": 1, \"exit-codes\": [0]}",
        "{\"retries\": 1, \"exit-codes\": 3}",
        "{\"retries\": 1, \"interval-ms\": -1}"
      })
  void aMalformedPolicyIsRefused(String json) {
    assertThatThrownBy(() -> RetryJson.read(Json.parse(json.getBytes(StandardCharsets.UTF_8))))
        .isInstanceOf(IllegalArgumentException.class);
  }

  private void assertRuns(RetryPolicy policy, String script, int runs, int exitStatus) {
    ContainerId id = start(policy, script);
    assertThat(end(id).exitStatus()).isEqualTo(exitStatus);
    assertThat(log(id, "stdout").lines()).hasSize(runs);
  }

  private ContainerId start(RetryPolicy policy, String script) {
    return start(shell(COUNT + script).toBuilder().retryPolicy(policy).build());
  }
}
