package dev.heddle.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FitIndexTest {
  private static final int[] SHAPES = {0, 63, 64, 200};

  /** The index grows as it goes, and so gains levels and words. */
  @ParameterizedTest
  @ValueSource(ints = {3, 128, 129, 1_024, 40_000})
  void findsWhatAScanFinds(int nodes) {
    Random random = new Random(nodes);
    FitIndex index = new FitIndex(new Steps());
    BitSet[] fitting = {new BitSet(), new BitSet(), new BitSet(), new BitSet()};
    for (int round = 1; round <= 5_000; round++) {
      int which = random.nextInt(Math.min(SHAPES.length, 1 + round / 500));
      int shape = SHAPES[which];
      int node = random.nextInt(1 + (int) ((nodes - 1L) * Math.min(round, 3_000) / 3_000));
      // Taking more than is given keeps the set sparse, and often empty.
      boolean fits = random.nextInt(5) < 2;
      node = fits || fitting[which].isEmpty() ? node : fitting[which].previousSetBit(nodes);
      index.setShape(node, shape, fits);
      fitting[which].set(node, fits);

      int from = random.nextInt(nodes + 2);
      assertThat(index.next(from, shape)).isEqualTo(fitting[which].nextSetBit(from));
      assertThat(index.count(shape, 3)).isEqualTo(Math.min(3, fitting[which].cardinality()));
      assertThat(index.isPlaceable(shape)).isEqualTo(!fitting[which].isEmpty());
      assertThat(index.fitsAmong(node >> 6, shape))
          .isEqualTo(!fitting[which].get(node & -64, (node & -64) + 64).isEmpty());
    }
  }
}
