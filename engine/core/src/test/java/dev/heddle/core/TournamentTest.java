package dev.heddle.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TournamentTest {
  private record Child(int slot, long major, long minor, int shape) {}

  /** The sizes give one, two and three levels. The masks widen half-way through. */
  @ParameterizedTest
  @ValueSource(ints = {5, 33, 1_500})
  void findsWhatAScanFinds(int size) {
    Random random = new Random(size);
    Tournament tournament = new Tournament(new Steps());
    List<Integer> slots = new ArrayList<>();
    Map<Integer, Child> contenders = new HashMap<>();
    for (int round = 0; round < 8_000; round++) {
      int words = round < 4_000 ? 1 : 3;
      if (slots.size() < size) {
        slots.add(tournament.add(round));
        assertThat(tournament.value(slots.get(slots.size() - 1))).isEqualTo(round);
      }
      int slot = slots.get(random.nextInt(slots.size()));
      contenders.remove(slot);
      switch (random.nextInt(5)) {
        case 0 -> tournament.clear(slot);
        case 1 -> {
          tournament.remove(slot);
          slots.remove((Integer) slot);
        }
        default -> {
          long major = random.nextInt(20) == 0 ? Long.MAX_VALUE : random.nextInt(40) - 20;
          Child child = new Child(slot, major, random.nextLong(), random.nextInt(64 * words));
          long[] mask = new long[3];
          mask[child.shape >> 6] = 1L << child.shape;
          tournament.set(slot, child.major, child.minor, mask, 0, words);
          contenders.put(slot, child);
        }
      }

      long[] expectedUnion = new long[3];
      contenders.values().forEach(child -> expectedUnion[child.shape >> 6] |= 1L << child.shape);
      long[] union = new long[3];
      assertThat(tournament.union(union, words)).isEqualTo(!contenders.isEmpty());
      assertThat(union).isEqualTo(expectedUnion);
      long[] filter = random.longs(3).map(bits -> bits & random.nextLong()).toArray();
      int expected =
          contenders.values().stream()
              .filter(child -> (filter[child.shape >> 6] & 1L << child.shape) != 0)
              .min(Comparator.comparingLong(Child::major).thenComparingLong(Child::minor))
              .map(Child::slot)
              .orElse(RowTable.NONE);
      assertThat(tournament.best(filter)).as("round %d", round).isEqualTo(expected);
    }
  }
}
