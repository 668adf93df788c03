package dev.heddle.shuffle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.spi.InvalidSettingException;
import dev.heddle.spi.contract.ShuffleContract;
import dev.heddle.spi.contract.TestJob;
import dev.heddle.spi.contract.TestJob.Pair;
import dev.heddle.spi.contract.TestJob.Reducer;
import dev.heddle.spi.contract.TestNode;
import dev.heddle.spi.shuffle.MapOutput;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever the shape of a job and its settings, reducers get what maps wrote. */
class RoundTripTest extends ShuffleTestBase {
  static IntStream seeds() {
    return IntStream.range(0, 24);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void anyJob(int seed) throws Exception {
    SplittableRandom random = new SplittableRandom(seed);
    int maps = 1 + random.nextInt(40);
    int partitions = 1 + random.nextInt(3);
    int longestValue = 1 << random.nextInt(2, 19);
    int recordsEach = Math.min(500, 1 + random.nextInt(1 + (12 << 20) / maps / longestValue));
    TestNode[] nodes = {node(), node("heddle.shuffle.cache.files=" + random.nextInt(3))};
    TestJob job =
        job(
                maps,
                partitions,
                "mapreduce.map.output.compress=" + random.nextBoolean(),
                "mapreduce.task.io.sort.factor=" + random.nextInt(2, 6),
                "mapreduce.reduce.shuffle.parallelcopies=" + random.nextInt(1, 4))
            .withMemory(1L << random.nextInt(19, 23))
            .runningOn(nodes);
    assertShuffles(
        job, ShuffleContract.inputs(seed, maps, partitions, recordsEach, longestValue), nodes);
  }

  @Test
  void moreMapsThanOneRequestHoldsAreMergedInSeveralPasses() throws Exception {
    TestNode node = node();
    TestJob job =
        job(600, 1, "mapreduce.task.io.sort.factor=2").withMemory(1 << 20).runningOn(node);
    assertShuffles(job, ShuffleContract.inputs(1, 600, 1, 10, 600), node);
    assertThat(job.counter("SHUFFLED_MAPS")).isEqualTo(600);
    assertThat(job.counter("REDUCE_SHUFFLE_BYTES"))
        .isEqualTo(job.counter("MAP_OUTPUT_MATERIALIZED_BYTES"));
    // With so few files at once, most records are written more than once, but a logarithm of times.
    assertThat(job.counter("SPILLED_RECORDS")).isBetween(6_001L, 30_000L);
  }

  @Test
  void largeSegmentsThatFitAreNotSpilled() throws Exception {
    TestNode node = node();
    TestJob job = job(2, 2).withMemory(64 << 20).runningOn(node);
    assertShuffles(job, ShuffleContract.inputs(2, 2, 2, 600, 50_000), node);
    assertThat(job.counter("REDUCE_SHUFFLE_BYTES")).isGreaterThan(24 << 20);
    assertThat(job.counter("SPILLED_RECORDS")).isZero();
  }

  @Test
  void compressionShrinksWhatIsSent() throws Exception {
    TestNode node = node();
    TestJob job = job(1, 1, "mapreduce.map.output.compress=TRUE").runningOn(node);
    assertShuffles(job, List.of(List.of(new Pair(0, "key", "value".repeat(200_000)))), node);
    assertThat(job.counter("REDUCE_SHUFFLE_BYTES")).isBetween(1L, 20_000L);
  }

  @ParameterizedTest
  @CsvSource({
    "mapreduce.reduce.shuffle.read.timeout, 5s",
    "mapreduce.reduce.shuffle.parallelcopies, 0",
    "mapreduce.task.io.sort.factor, 99999999999999999999",
    "mapreduce.map.output.compress, yes",
    "mapreduce.shuffle.ssl.enabled, perhaps"
  })
  void aBadSettingIsNamedBeforeAnyTaskRuns(String key, String value) {
    assertThatThrownBy(() -> job(1, 1, key + "=" + value))
        .isInstanceOf(InvalidSettingException.class)
        .hasMessageStartingWith(key);
  }

  private void assertShuffles(TestJob job, List<List<Pair>> inputs, TestNode... nodes)
      throws Exception {
    List<MapOutput> outputs = new ArrayList<>();
    for (int map = 0; map < inputs.size(); map++) {
      outputs.add(job.map(map, nodes[map % nodes.length], inputs.get(map)));
    }
    for (int partition = 0; partition < job.partitions(); partition++) {
      Path scratch;
      try (Reducer reducer = job.reduce(partition, outputs)) {
        ShuffleContract.assertGives(inputs, reducer);
        scratch = reducer.scratchFolder();
      }
      assertThat(scratch).isEmptyDirectory();
    }
  }
}
