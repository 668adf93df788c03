package dev.heddle.sort;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.spi.contract.CollectorTrial;
import dev.heddle.spi.contract.CollectorTrial.Row;
import dev.heddle.spi.contract.SumCombiner;
import dev.heddle.spi.sort.KeyOrder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each seed draws a collector, its settings, an order, a combiner and a shape of data. */
class RandomJobsTest {
  @TempDir Path folder;
  private SplittableRandom random;

  static LongStream fewSeeds() {
    return LongStream.range(0, 60);
  }

  static LongStream manySeeds() {
    return LongStream.range(60, 600);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("fewSeeds")
  void outputIsTheSortedInput(long seed) throws IOException {
    random = new SplittableRandom(seed);
    int partitions = oneOf(1, 2, 17, 3000);
    CollectorTrial trial =
        new CollectorTrial(oneOf(new RadixProvider(), new HashProvider()), folder)
            .withPartitions(partitions)
            .withMemory(oneOf(64 << 10, 100_003, 300_000, 8 << 20))
            .withOrder(
                oneOf(
                    KeyOrder.BYTES,
                    KeyOrder.BYTES,
                    descending(0),
                    descending(-1L),
                    descending(-1L << 50)))
            .withSettings(
                BuiltInContract.settingsOf(
                    Map.of(
                        SortSettings.SPILL_SHARE, oneOf("0.2", "0.5", "0.8", "1"),
                        SortSettings.MERGE_FACTOR, oneOf("2", "3", "10", "1000"),
                        SortSettings.MIN_SPILLS_TO_COMBINE, oneOf("0", "3", "1000"))));
    boolean sums = random.nextBoolean();
    List<Row> input = rows(partitions, sums);
    if (sums) {
      List<Row> output = trial.withCombiner(new SumCombiner(random.nextBoolean())).run(input);
      assertThat(totals(output).equals(totals(input))).as("each key's total is kept").isTrue();
    } else {
      trial.assertSorts(input);
    }
  }

  @Tag("slow")
  @ParameterizedTest(name = "seed {0}")
  @MethodSource("manySeeds")
  void outputIsTheSortedInputForMoreSeeds(long seed) throws IOException {
    outputIsTheSortedInput(seed);
  }

  private static KeyOrder descending(long prefixMask) {
    return new KeyOrder() {
      @Override
      public int compare(byte[] a, int aOffset, int aLength, byte[] b, int bOffset, int bLength) {
        return BYTES.compare(b, bOffset, bLength, a, aOffset, aLength);
      }

      @Override
      public long prefix(byte[] key, int offset, int length) {
        return ~BYTES.prefix(key, offset, length) & prefixMask;
      }
    };
  }

  private List<Row> rows(int partitions, boolean numbers) {
    int letters = oneOf(1, 2, 5, 256);
    int tail = oneOf(0, 3, 12, 300);
    int longestValue = oneOf(0, 20, 600);
    double skew = oneOf(1.0, 6.0);
    List<String> stems = new ArrayList<>();
    for (int i = oneOf(1, 5, 200); i > 0; i--) {
      stems.add(text(oneOf(0, 4, 9, 70, 260), letters));
    }
    List<Row> rows = new ArrayList<>();
    for (int left = oneOf(100, 100_000, 600_000); left > 0; ) {
      boolean huge = random.nextInt(4000) == 0;
      String key = stems.get(skewed(stems.size(), skew)) + text(huge ? 120_000 : tail, letters);
      String value = numbers ? "" + random.nextInt(-20, 100) : text(longestValue, 256);
      rows.add(new Row(skewed(partitions, skew), key, value));
      left -= 20 + key.length() + value.length();
    }
    return rows;
  }

  private int skewed(int bound, double skew) {
    return (int) (bound * Math.pow(random.nextDouble(), skew));
  }

  /** The first letters are 0 and 255, which padding and signs get wrong. */
  private String text(int longest, int letters) {
    byte[] bytes = new byte[random.nextInt(longest + 1)];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) -random.nextInt(letters);
    }
    return CollectorTrial.text(bytes, 0, bytes.length);
  }

  @SafeVarargs
  private <T> T oneOf(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static Map<Row, Long> totals(List<Row> rows) {
    return rows.stream()
        .collect(
            Collectors.toMap(
                row -> new Row(row.partition(), row.key(), ""),
                row -> Long.parseLong(row.value()),
                Long::sum));
  }
}
