package dev.heddle.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.heddle.spi.policy.Policy;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The replay's checks must be able to fail, and its books must add up. */
class AuditTest {
  private static final Size ONE = new Size(1, 1, 1);
  private static final Need ANY = Need.of(ONE);
  private static final List<Node> NODES =
      List.of(new Node("n", "", new Size(8, 8, 1), "T4", "", false));

  @Test
  void catchesEachBrokenRule() {
    Audit audit = new Audit(NODES, resource -> true);
    assertThatThrownBy(() -> audit.started("j", ANY.onModels(List.of("A10")), ONE, 0))
        .hasMessageContaining("wrong model");
    assertThatThrownBy(() -> audit.started("j", ANY, Size.ZERO, 0))
        .hasMessageContaining("less than");
    audit.started("j", ANY, ONE, 0);
    audit.ended(ONE, 0);
    audit.started("j", ANY, ONE, 0);
    assertThatThrownBy(() -> audit.started("j", ANY, ONE, 0)).hasMessageContaining("overcommits");
  }

  @Test
  void anOutcomeMustAccountForEveryRequest() {
    Tally tally = new Tally(null);
    tally.requested = 2;
    tally.refused(1);
    assertThatThrownBy(
            () -> new Outcome("", "", tally, List.of(), List.of(), List.of(), List.of(), List.of()))
        .hasMessageContaining("2 requested");
  }

  @Test
  void aGaugeKeepsItsAreaAsItsBucketsWiden() {
    Gauge gauge = new Gauge();
    gauge.add(4, 0);
    gauge.add(-3, 100);
    gauge.add(9, 1 << 19);
    gauge.add(-10, 1 << 20);
    assertThat(gauge.area()).isEqualTo(300 + 11.0 * (1 << 19));
    assertThat(gauge.peak()).isEqualTo(10);
    assertThat(gauge.means(1 << 21, 4)).containsExactly(new double[] {1, 10, 0, 0}, within(0.001));
  }

  @Test
  void durationsKeepFiveDigitsAndTheExactLongest() {
    Durations durations = new Durations();
    IntStream.rangeClosed(1, 98).forEach(durations::add);
    assertThat(durations.percentile(50)).isEqualTo(49);
    durations.add(1_234_567);
    durations.add(7_654_321);
    assertThat(durations.percentile(99)).isEqualTo(1_234_500);
    assertThat(durations.max()).isEqualTo(7_654_321);
    assertThat(durations.shareWithin(0)).isZero();
    assertThat(durations.shareWithin(1000)).isEqualTo(0.98);
  }

  @Test
  void theReplayPassesEveryQuestionOnToThePolicy() {
    assertThat(
            Arrays.stream(DealtPolicy.class.getMethods())
                .filter(method -> method.getDeclaringClass() == Policy.class))
        .as("methods of Policy that DealtPolicy must forward")
        .isEmpty();
  }
}
