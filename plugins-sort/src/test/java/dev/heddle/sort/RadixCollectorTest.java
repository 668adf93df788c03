package dev.heddle.sort;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.heddle.spi.contract.CollectorTrial;
import dev.heddle.spi.contract.CollectorTrial.Row;
import dev.heddle.spi.contract.SumCombiner;
import dev.heddle.spi.sort.Collector;
import dev.heddle.spi.sort.CollectorProvider;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RadixCollectorTest extends BuiltInContract {
  @Override
  protected CollectorProvider provider() {
    return new RadixProvider();
  }

  @Test
  void collectingGoesOnDuringASpill() throws IOException {
    CompletableFuture<Void> spilling = new CompletableFuture<>();
    CompletableFuture<Void> collected = new CompletableFuture<>();
    SumCombiner sum = new SumCombiner(false);
    CollectorTrial trial =
        trial()
            .withSettings(settingsOf(Map.of(SortSettings.SPILL_SHARE, "0.5")))
            .withCombiner(
                (group, out) -> {
                  spilling.complete(null);
                  collected.join();
                  sum.combine(group, out);
                });
    List<Row> input = counts(6000);
    try (Collector collector = trial.open()) {
      CollectorTrial.collect(collector, input);
      await().atMost(Duration.ofSeconds(60)).until(spilling::isDone);
      collected.complete(null);
      CollectorTrial.assertSameRows(input, trial.finish(collector));
    }
  }

  @Test
  void aFailureOnTheSpillThreadReachesTheTask() throws IOException {
    Error failure = new StackOverflowError();
    CollectorTrial trial =
        trial()
            .withCombiner(
                (group, out) -> {
                  throw failure;
                });
    assertThatThrownBy(() -> trial.run(counts(30_000))).isSameAs(failure);
    trial.assertNoFiles();
  }

  @Test
  void keysThatEachExtendAnotherNeedNoDeepStack() throws IOException {
    CollectorTrial trial = trial().withMemory(64 << 20);
    trial.assertSorts(
        IntStream.range(0, 12_000)
            .mapToObj(i -> new Row(0, "a".repeat(i * 7 % 6000) + (i < 6000 ? "b" : "bb"), ""))
            .toList());
    assertThat(trial.counter(SortCounters.SPILLS)).isZero();
  }
}
