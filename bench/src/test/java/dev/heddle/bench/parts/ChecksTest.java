package dev.heddle.bench.parts;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.bench.sort.Data;
import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.ApplicationView;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.QueueSpec;
import dev.heddle.spi.policy.QueueView;
import dev.heddle.spi.policy.Rank;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A plugin that skips its work gets no figure. */
class ChecksTest {
  private static class Plain implements Policy {
    @Override
    public QueueSpec queues() {
      return QueueSpec.parent("root", List.of(QueueSpec.leaf("default")));
    }

    @Override
    public void rankQueue(QueueView queue, Amounts total, Rank rank) {
      rank.set(0, 0);
    }

    @Override
    public void rankApplication(ApplicationView application, Amounts total, Rank rank) {
      rank.set(0, application.number());
    }
  }

  @Test
  void aPolicyThatThrowsOrGrantsNothing() {
    Policy throwing =
        new Plain() {
          @Override
          public void rankApplication(ApplicationView application, Amounts total, Rank rank) {
            throw new UnsupportedOperationException("unwritten");
          }
        };
    assertThatThrownBy(() -> new Churn(throwing, 2, 2, 80).audit())
        .hasRootCauseMessage("unwritten");
    Policy mean =
        new Plain() {
          @Override
          public void ceiling(QueueView queue, Amounts total, long[] ceiling) {
            ceiling[Amounts.MEMORY] = 0;
          }
        };
    assertThatThrownBy(() -> new Churn(mean, 2, 2, 80).allocate(1))
        .hasMessageContaining("lets some container run");
  }

  @Test
  void outputThatIsShortUnsortedOrChanged() throws Exception {
    Records input = Records.of(Data.TERASORT, 1000);
    Records.Proof whole = new Records.Proof();
    input.sortedPart(0, 1).writeTo(whole);
    input.requireSameAs(whole);

    Records.Proof half = new Records.Proof();
    input.sortedPart(0, 2).writeTo(half);
    assertThatThrownBy(() -> input.requireAllIn(half)).hasMessageContaining("no record is lost");
    assertThatThrownBy(() -> input.sortedPart(1, 2).requireSameAs(half))
        .hasMessageContaining("unchanged");
    Records.Proof unsorted = new Records.Proof();
    assertThatThrownBy(
            () ->
                input.forEach(
                    (partition, bytes, key, length, rest) ->
                        unsorted.write(bytes, key, length, bytes, key + length, rest)))
        .hasMessageContaining("keys come in order");
  }
}
