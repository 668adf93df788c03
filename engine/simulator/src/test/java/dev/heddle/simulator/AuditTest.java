package dev.heddle.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

/** The audit must be able to fail. */
class AuditTest {
  private static final Request ANY = new Request("any", 10, 5, new Size(1, 1, 1), List.of());
  private static final Request PICKY =
      new Request("picky", 10, 5, new Size(1, 1, 1), List.of("A10"));

  private final Audit audit =
      new Audit(List.of(new Node("n", new Size(8, 8, 1), "T4")), List.of(ANY, ANY, PICKY));

  @Test
  void catchesEachBrokenRule() {
    assertThatThrownBy(() -> audit.started(0, 0, 9)).hasMessageContaining("before it was asked");
    assertThatThrownBy(() -> audit.started(2, 0, 10)).hasMessageContaining("wrong model");
    audit.started(0, 0, 10);
    assertThatThrownBy(() -> audit.started(1, 0, 10)).hasMessageContaining("overcommits");
    audit.ended(0, 0, 15);
    assertThatThrownBy(() -> audit.started(0, 0, 15)).hasMessageContaining("twice");
    audit.started(1, 0, 15);
    assertThat(audit.sortedWaitMillis()).containsExactly(0, 5);
  }

  @Test
  void aResultMustAccountForEveryRequest() {
    assertThatThrownBy(
            () ->
                new ReplayResult(
                    "fifo",
                    1,
                    2,
                    1,
                    List.of(),
                    ReplayResult.Waits.of(new long[0]),
                    0,
                    List.of(),
                    List.of(),
                    List.of()))
        .hasMessageContaining("2 requested");
  }
}
