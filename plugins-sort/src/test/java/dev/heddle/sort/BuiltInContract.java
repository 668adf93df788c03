package dev.heddle.sort;

import static dev.heddle.spi.contract.CollectorTrial.bytes;
import static dev.heddle.spi.contract.CollectorTrial.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.heddle.spi.InvalidSettingException;
import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.contract.CollectorContract;
import dev.heddle.spi.contract.CollectorTrial;
import dev.heddle.spi.contract.CollectorTrial.Row;
import dev.heddle.spi.contract.SumCombiner;
import dev.heddle.spi.sort.Collector;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What both built-in collectors promise beyond the contract. */
abstract class BuiltInContract extends CollectorContract {
  static PluginSettings settingsOf(Map<String, String> settings) {
    return key -> Optional.ofNullable(settings.get(key));
  }

  /** Distinct keys, in no order. A trial's memory holds about 6,000. */
  static List<Row> counts(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> new Row(i % 3, "a key, " + Integer.toHexString(i * 0x9e3779b1), "1"))
        .toList();
  }

  /** With a combiner, since the hash collector is the radix one without. */
  CollectorTrial summing() throws IOException {
    return trial().withCombiner(new SumCombiner(true));
  }

  @Test
  void whatFitsInMemoryNeverGoesToDisk() throws IOException {
    CollectorTrial trial = summing();
    trial.assertSorts(counts(3000));
    assertThat(trial.counter(SortCounters.SPILLS)).isZero();
    assertThat(trial.counter(SortCounters.SPILLED_RECORDS)).isZero();
  }

  @Test
  void manySpillsMergeInLogarithmicPasses() throws IOException {
    int records = 60_000;
    CollectorTrial wide = summing();
    wide.assertSorts(counts(records));
    assertThat(wide.counter(SortCounters.SPILLS)).isBetween(8L, 16L);
    assertThat(wide.counter(SortCounters.SPILLED_RECORDS))
        .isBetween(records * 3L / 4, 1L * records);

    CollectorTrial narrow =
        summing().withSettings(settingsOf(Map.of(SortSettings.MERGE_FACTOR, "2")));
    narrow.assertSorts(counts(records));
    assertThat(narrow.counter(SortCounters.SPILLED_RECORDS)).isBetween(2L * records, 4L * records);
  }

  @Test
  void theLastMergeCombinesOnlyEnoughSpills() throws IOException {
    List<Row> twice = Stream.concat(counts(20_000).stream(), counts(20_000).stream()).toList();
    assertThat(summing().run(twice)).hasSize(20_000).allMatch(row -> row.value().equals("2"));
    PluginSettings never = settingsOf(Map.of(SortSettings.MIN_SPILLS_TO_COMBINE, "100"));
    assertThat(summing().withSettings(never).run(twice)).hasSize(40_000);
  }

  @Test
  void aCombinerGetsTogetherTheKeysThatTheOrderCallsEqual() throws IOException {
    List<Row> output =
        summing()
            .withOrder(
                (a, aOffset, aLength, b, bOffset, bLength) ->
                    text(a, aOffset, aLength).compareToIgnoreCase(text(b, bOffset, bLength)))
            .run(Stream.of("a", "B", "A", "b", "a").map(key -> new Row(0, key, "1")).toList());
    assertThat(output).extracting(Row::value).containsExactly("3", "2");
  }

  @Test
  void aCombinerThatChangesItsKeyIsRefused() throws IOException {
    CollectorTrial trial =
        trial().withCombiner((group, out) -> out.write(bytes("z"), 0, 1, bytes("1"), 0, 1));
    assertThatThrownBy(() -> trial.run(List.of(new Row(0, "a", "1"), new Row(0, "a", "1"))))
        .hasMessageContaining("the combiner wrote another key");
  }

  @Test
  void anInconsistentOrderLosesNothing() throws IOException {
    CollectorTrial trial = trial().withOrder((a, aOffset, aLength, b, bOffset, bLength) -> -1);
    trial.assertSorts(counts(20_000));
  }

  @Test
  void aFullDiskFailsTheTaskAndNamesTheFile() throws IOException {
    CollectorTrial trial = summing();
    try (Collector collector = trial.open()) {
      Path next = trial.scratchFolder().resolve("spill-" + Spills.FILE_NUMBERS.get());
      Files.createSymbolicLink(next, Path.of("/dev/full"));
      assertThatThrownBy(() -> CollectorTrial.collect(collector, counts(30_000)))
          .isInstanceOf(IOException.class)
          .hasMessageContaining("cannot write the spill file " + next);
      assertThatThrownBy(() -> trial.finish(collector)).hasMessageContaining("has failed");
    }
    trial.assertNoFiles();
  }

  @ParameterizedTest
  @CsvSource({"0, false", "3, false", "9, false", "5000, false", "5000, true", "0, true"})
  void aDamagedSpillIsNoticed(int offset, boolean truncate) throws IOException {
    CollectorTrial trial =
        trial()
            .withCombiner(
                (group, out) -> {
                  while (group.next()) {
                    out.write(group.key(), group.keyOffset(), group.keyLength(), bytes("1"), 0, 1);
                  }
                });
    try (Collector collector = trial.open()) {
      Path first = trial.scratchFolder().resolve("spill-" + Spills.FILE_NUMBERS.get());
      CollectorTrial.collect(collector, counts(30_000));
      byte[] content = Files.readAllBytes(first);
      content[offset] ^= 0x40;
      Files.write(first, truncate ? bytes(text(content, 0, offset)) : content);
      // The trial's own check of the order must not be what notices.
      trial.withOrder((a, aOffset, aLength, b, bOffset, bLength) -> 0);
      assertThatThrownBy(() -> trial.finish(collector)).hasMessageContaining(first + " is damaged");
    }
    trial.assertNoFiles();
  }

  @Test
  void theLimitOnSpillFilesHolds() throws IOException {
    CollectorTrial trial = summing().withSettings(settingsOf(Map.of(SortSettings.MAX_SPILLS, "2")));
    assertThatThrownBy(() -> trial.run(counts(40_000)))
        .hasMessageContaining("more than the 2 spill files that " + SortSettings.MAX_SPILLS);
    trial.assertNoFiles();
  }

  @Test
  void anInterruptEndsTheMerge() throws IOException {
    CollectorTrial trial = summing();
    try (Collector collector = trial.open()) {
      CollectorTrial.collect(collector, counts(30_000));
      Thread.currentThread().interrupt();
      assertThatThrownBy(() -> trial.finish(collector)).isInstanceOf(InterruptedIOException.class);
    }
    assertThat(Thread.interrupted()).isTrue();
    trial.assertNoFiles();
  }

  @Test
  void memoryGoesToTheNextTaskOrIsFreed() throws IOException {
    int memory = 48 << 20;
    long before = directBytes();
    Collector last = null;
    for (int task = 0; task < 5; task++) {
      last = summing().withMemory(memory).open();
      last.close();
      await().atMost(Duration.ofSeconds(30)).until(() -> directBytes() - before <= memory);
    }
    await()
        .atMost(Duration.ofSeconds(30))
        .until(
            () -> {
              System.gc();
              return directBytes() - before < memory / 2;
            });
    Collector closed = last;
    assertThatThrownBy(() -> CollectorTrial.collect(closed, counts(1)))
        .hasMessageContaining("closed");
  }

  private static long directBytes() {
    return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
        .mapToLong(BufferPoolMXBean::getMemoryUsed)
        .sum();
  }

  @Test
  void aWrongPartitionOrRangeIsRefusedAndDoesNoHarm() throws IOException {
    CollectorTrial trial = summing();
    byte[] one = bytes("1");
    try (Collector collector = trial.open()) {
      assertThatThrownBy(() -> collector.collect(3, one, 0, 1, one, 0, 1))
          .hasMessage("there is no partition 3; they run from 0 to 2");
      assertThatThrownBy(() -> collector.collect(-1, one, 0, 1, one, 0, 1))
          .isInstanceOf(IllegalArgumentException.class);
      assertThatThrownBy(() -> collector.collect(0, one, 0, 1, one, 1, 1))
          .isInstanceOf(IndexOutOfBoundsException.class);
      collector.collect(2, one, 0, 1, one, 0, 1);
      assertThat(trial.finish(collector)).containsExactly(new Row(2, "1", "1"));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "mapreduce.map.sort.spill.percent, 80",
    "mapreduce.map.sort.spill.percent, 0",
    "mapreduce.map.sort.spill.percent, NaN",
    "mapreduce.map.sort.spill.percent, 80%",
    "mapreduce.task.io.sort.factor, 1",
    "mapreduce.task.io.sort.factor, ten",
    "mapreduce.map.combine.minspills, -1",
    "mapreduce.task.spill.files.count.limit, -2"
  })
  void aBadSettingIsNamed(String key, String value) {
    assertThatThrownBy(() -> summing().withSettings(settingsOf(Map.of(key, value))).open())
        .isInstanceOf(InvalidSettingException.class)
        .hasMessageStartingWith(key + ": \"" + value + "\" is not");
  }

  @Test
  void tooLittleMemoryIsRefused() {
    assertThatThrownBy(() -> summing().withPartitions(100_000).open())
        .hasMessageContaining("too small for 100000 partitions, which need 1600000");
  }
}
