package dev.heddle.mapreduce.master;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class BadNodesTest {
  @Test
  void oneWaveOfFailuresSpendsOneChance() {
    BadNodes bad = new BadNodes();
    long firstWave = System.nanoTime() - 1;
    assertThat(bad.explains("a:1", firstWave)).isFalse();

    bad.add("a:1", "first", 1);

    assertThat(bad.contains("a:1")).isFalse();
    assertThat(bad.explains("a:1", firstWave)).isTrue();
    assertThat(bad.explains("a:1", System.nanoTime())).isFalse();
    assertThatThrownBy(() -> bad.add("a:1", "second", 1)).hasMessageEndingWith("second");
  }
}
