package dev.heddle.sort;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.spi.contract.CollectorTrial;
import dev.heddle.spi.contract.CollectorTrial.Row;
import dev.heddle.spi.contract.SumCombiner;
import dev.heddle.spi.sort.CollectorProvider;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HashCollectorTest extends BuiltInContract {
  @Override
  protected CollectorProvider provider() {
    return new HashProvider();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void fewKeysNeverSpillHoweverManyRecords(boolean folds) throws IOException {
    CollectorTrial trial = trial().withCombiner(new SumCombiner(folds));
    List<Row> input =
        IntStream.range(0, 150_000).mapToObj(i -> new Row(i % 3, "key" + i % 500, "1")).toList();
    assertThat(trial.run(input)).hasSize(1500).allMatch(row -> row.value().equals("100"));
    assertThat(trial.counter(SortCounters.SPILLS)).isZero();
  }

  @Test
  void aTotalThatGrowsIsNotCopiedForEachValue() throws IOException {
    AtomicLong bytesCombined = new AtomicLong();
    CollectorTrial trial =
        trial()
            .withCombiner(
                (group, out) -> {
                  int length = 0;
                  while (group.next()) {
                    length += group.valueLength();
                  }
                  bytesCombined.addAndGet(length);
                  byte[] list = CollectorTrial.bytes("x".repeat(length));
                  out.write(group.key(), group.keyOffset(), group.keyLength(), list, 0, length);
                });
    int values = 50_000;
    List<Row> output =
        trial.run(IntStream.range(0, values).mapToObj(i -> new Row(0, "k", "x")).toList());
    assertThat(output).containsExactly(new Row(0, "k", "x".repeat(values)));
    assertThat(bytesCombined.get()).isLessThan(50L * values);
  }
}
