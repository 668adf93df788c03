package dev.heddle.bench.sort;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.apache.hadoop.io.Text;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledForJreRange(maxVersion = 22, disabledReason = "Hadoop 3.4 does not run on later JDKs")
class SortHarnessTest {
  @ParameterizedTest
  @CsvSource({"HEDDLE, TERASORT", "HADOOP, WORDS"})
  void theCheckPassesOnlyForTheRecordsThatWereCollected(
      Sorter sorter, Data data, @TempDir Path folder) throws Exception {
    Data.Mapper mapper = data.mapper(1000);
    Fingerprint input = new Fingerprint();
    mapper.map(input);
    OneMap map = new OneMap(sorter, data, 1, folder);
    map.run(mapper);
    map.check(input);

    Fingerprint otherKeys = new Fingerprint();
    mapper.map((key, value, partition) -> otherKeys.collect(new Text("k"), value, partition));
    assertThatThrownBy(() -> map.check(otherKeys))
        .hasMessageContaining("are not the 1000 collected");
  }
}
