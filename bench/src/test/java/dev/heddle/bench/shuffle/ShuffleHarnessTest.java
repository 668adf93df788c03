package dev.heddle.bench.shuffle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.io.TempDir;

class ShuffleHarnessTest {
  private static final Load LOAD = new Load(3, 2, 41);

  @TempDir Path folder;

  @Test
  void aCarrierOfOtherBytesFailsTheCheck() throws Exception {
    try (HeddleCarrier heddle = new HeddleCarrier(LOAD, folder);
        RawTcp right = new RawTcp(LOAD, heddle::fileOf, 1000);
        RawTcp wrong = new RawTcp(LOAD, map -> heddle.fileOf(0), 1000)) {
      ShuffleSuite.check(LOAD, heddle);
      ShuffleSuite.check(LOAD, right);
      assertThatThrownBy(() -> ShuffleSuite.check(LOAD, wrong))
          .hasMessageContaining("wrong records");
    }
  }

  @Test
  @Tag("slow")
  @EnabledForJreRange(maxVersion = 22, disabledReason = "Hadoop 3.4 does not run on later JDKs")
  void theSuiteGivesItsFigures() throws Exception {
    assertThat(ShuffleSuite.measure(folder, LOAD, new Load(150, 4, 41), 0, 1))
        .containsKeys("shuffleOverRawTcp", "smallFetchSpeedup")
        .allSatisfy((name, figure) -> assertThat(figure).isPositive());
  }
}
