package dev.heddle.client.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.FinalStatus;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.Resource;
import org.junit.jupiter.api.Test;

class ScoreboardTest {
  @Test
  void interruptionsDoNotUseUpRetries() {
    Scoreboard board = new Scoreboard(job(1, 1));

    assertThat(board.ended(0, ExitStatus.ABORTED, "")).isTrue();
    assertThat(board.ended(0, ExitStatus.KILLED_BY_RESOURCEMANAGER, "")).isTrue();
    assertThat(board.ended(0, 3, "")).isTrue();
    assertThat(board.ended(0, 4, "")).isFalse();

    assertThat(board.status()).isEqualTo(FinalStatus.FAILED);
    assertThat(board.diagnostics()).isEqualTo("1 of 1 task failed: task 0 exited with status 4");
  }

  @Test
  void withoutRetriesNothingRunsTwice() {
    Scoreboard board = new Scoreboard(job(1, 0));

    assertThat(board.ended(0, ExitStatus.ABORTED, "node lost\nmore")).isFalse();

    assertThat(board.diagnostics()).endsWith("interrupted: node lost (--retries 1 would rerun it)");
  }

  @Test
  void endlessInterruptionsFailTheTask() {
    Scoreboard board = new Scoreboard(job(1, 1));
    int runs = 1;
    while (runs < 100 && board.ended(0, ExitStatus.ABORTED, "")) {
      runs++;
    }
    assertThat(runs).isEqualTo(11);
  }

  @Test
  void theSummaryNamesOnlyTheFirstFailures() {
    Scoreboard board = new Scoreboard(job(100, 0));
    for (int task = 99; task >= 0; task--) {
      board.ended(task, task % 2, "");
    }

    assertThat(board.isComplete()).isTrue();
    assertThat(board.diagnostics())
        .startsWith("50 of 100 tasks failed: task 1 exited")
        .endsWith("task 9 exited with status 1; and more");
  }

  @Test
  void aJobFromANewerReleaseIsRefused() {
    Job job = job(3, 2);
    assertThat(Job.decode(job.encode())).isEqualTo(job);

    byte[] newer =
        new String(job.encode(), UTF_8).replace("\"version\":1", "\"version\":2").getBytes(UTF_8);
    assertThatThrownBy(() -> Job.decode(newer)).hasMessageContaining("newer release");
  }

  private static Job job(int tasks, int retries) {
    return new Job(tasks, retries, Resource.of(1, 1), LaunchContext.of("true"), false, 0);
  }
}
