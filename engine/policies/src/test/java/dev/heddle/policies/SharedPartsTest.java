package dev.heddle.policies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.heddle.spi.contract.Views;
import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.Policy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SharedPartsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "'*'|true",
        "' '|false",
        "'bob,ann'|true",
        "'ops'|false",
        "' ops'|true",
        "'bob dev, ops'|true",
        "' ann'|false",
        "' * '|true"
      })
  void anAccessListHasUsersThenGroups(String list, boolean allowed) {
    assertThat(AccessList.parse(list).allows(Views.submission("", "ann", "ops")))
        .isEqualTo(allowed);
  }

  @Test
  void waterRisesByWeightBetweenMinimumsAndCaps() {
    double none = Double.POSITIVE_INFINITY;
    assertThat(
            WaterFill.share(
                100,
                new double[] {1, 2, 1, 1, 0},
                new double[] {0, 0, 40, 0, 5},
                new double[] {none, none, none, 10, none}))
        .containsExactly(new double[] {15, 30, 40, 10, 5}, within(1e-9));
    assertThat(
            WaterFill.share(
                30, new double[] {1, 1}, new double[] {40, 20}, new double[] {none, none}))
        .containsExactly(20, 10);
  }

  @Test
  void fifoServesByPriorityThenAgeAndCanPack() {
    Policy fifo =
        new FifoProvider()
            .create(key -> Optional.of("pack").filter(value -> key.endsWith(".placement")));
    List<Long> rank = new ArrayList<>();
    Amounts none = Views.amounts(0, 0);
    fifo.rankApplication(
        Views.application(7, 3, Views.queues(fifo, 2).get("root.default"), none),
        none,
        (major, minor) -> rank.addAll(List.of(major, minor)));
    assertThat(rank).containsExactly(-3L, 7L);
    assertThat(fifo.packs()).isTrue();
  }
}
