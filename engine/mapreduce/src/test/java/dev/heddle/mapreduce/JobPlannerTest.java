package dev.heddle.mapreduce;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.config.Config;
import dev.heddle.config.ConfigException;
import dev.heddle.mapreduce.fs.Location;
import dev.heddle.mapreduce.io.InputFile;
import dev.heddle.mapreduce.job.Counters;
import dev.heddle.mapreduce.job.JavaOptions;
import dev.heddle.mapreduce.job.JobSpec;
import dev.heddle.mapreduce.job.Summary;
import dev.heddle.mapreduce.job.Work;
import dev.heddle.mapreduce.programs.Partitioner;
import dev.heddle.mapreduce.programs.Program;
import dev.heddle.protocol.ApplicationId;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobPlannerTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "mapreduce.map.java.opts|-Xmx100m -Xmx2g|a heap of 2048 MB does not fit its container's 1024 MB; use -Xmx819m",
        "mapred.child.java.opts|-XX:MaxHeapSize=1025M|raise mapreduce.map.memory.mb",
        "mapred.reduce.child.java.opts|-Xmx1t|raise mapreduce.reduce.memory.mb",
        "mapreduce.map.java.opts|-Xmx512|a heap of 1 MB",
        "mapreduce.map.java.opts|-Da=\"b|a quote is not closed",
        "mapreduce.reduce.memory.mb|2|mapreduce.reduce.memory.mb: that leaves a heap of 1 MB",
        "mapreduce.task.io.sort.mb|500|a map's heap of 819 MB",
        "mapreduce.job.reduces|0|wordcount needs at least 1",
        "mapreduce.job.reduces|10001|above the limit of 10000",
        "mapreduce.job.reduces|two|mapreduce.job.reduces"
      })
  void aSettingThatCannotWorkIsRefused(String key, String value, String words) {
    assertThatThrownBy(() -> plan(Map.of(key, value), 0))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(words);
  }

  @ParameterizedTest
  @CsvSource({
    "1000, 8388608, 1",
    "40000000, 10000000, 1",
    "1000000000, 134217728, 8",
    "100000000000, 134217728, 16"
  })
  void splitsAndReducersSuitTheInputAndTheCores(long bytes, long splitBytes, int reducers) {
    Work work = plan(Map.of(), bytes).work();

    assertThat(work.splitBytes()).isEqualTo(splitBytes);
    assertThat(work.reducers()).isEqualTo(reducers);
  }

  @Test
  void aJobSurvivesItsEncodingAndANewerOneIsRefused() throws IOException {
    JobSpec job =
        plan(Map.of("mapreduce.map.java.opts", " -Da='b c'  \"-Dd=$1\"", "my.key", "é"), 0);
    byte[] encoded = job.encode();

    assertThat(job.maps().javaOptions()).containsExactly("-Da=b c", "-Dd=$1");
    assertThat(JobSpec.decode(encoded)).isEqualTo(job);
    encoded[3]++;
    assertThatThrownBy(() -> JobSpec.decode(encoded)).hasMessageContaining("newer release");
  }

  @Test
  void theHeapIsFourFifthsOfTheContainerUnlessItIsSet() {
    assertThat(JavaOptions.complete(List.of(), List.of(), 3000))
        .contains("-Xmx2400m", "-XX:+UseSerialGC");
    assertThat(JavaOptions.complete(List.of(), List.of("-Xmx1g", "-XX:+UseG1GC"), 3000))
        .contains("-Xmx1024m")
        .doesNotContain("-XX:+UseSerialGC");
  }

  @Test
  void terasortSharesOutRandomAndSortedInputEvenly() throws IOException {
    for (boolean sorted : new boolean[] {false, true}) {
      Random random = new Random(1);
      ByteBuffer rows = ByteBuffer.allocate(50_000 * 100);
      for (int row = 0; row < 50_000; row++) {
        rows.putLong(row * 100, sorted ? row : random.nextLong());
      }
      Files.write(folder.resolve("rows"), rows.array());
      JobPlanner planner = new JobPlanner(Config.load(null, Map.of("mapreduce.job.reduces", "5")));
      JobPlanner.Request request = request("terasort");
      Work work = planner.plan(request, planner.survey(request), new ApplicationId(1, 1), 4).work();

      Partitioner partitioner = Program.named("terasort").partitioner(work);
      int[] sizes = new int[5];
      for (int row = 0; row < 50_000; row++) {
        sizes[partitioner.partition(rows.array(), row * 100, 10)]++;
      }
      assertThat(Arrays.stream(sizes))
          .allSatisfy(size -> assertThat(size).isBetween(8_000, 12_000));
    }
  }

  @Test
  void aSummarySurvivesTheDiagnostics() {
    Counters counters = new Counters();
    for (int i = 0; i < 500; i++) {
      counters.add(i + "=x".repeat(100), Long.MIN_VALUE);
    }
    Summary summary =
        new Summary("first\nsecond", true, List.of("a note"), counters, Set.of("a.key"));
    Summary read = Summary.fromDiagnostics(summary.toDiagnostics());

    assertThat(summary.toDiagnostics()).hasSizeLessThan(12_000);
    assertThat(read).usingRecursiveComparison().isEqualTo(summary);
  }

  private JobPlanner.Request request(String program) {
    Location input = Location.parse(folder.toString());
    return new JobPlanner.Request(program, Map.of(), List.of(input), input.child("out"));
  }

  private JobSpec plan(Map<String, String> settings, long bytes) {
    JobPlanner.Request request = request("wordcount");
    List<InputFile> inputs = List.of(new InputFile(request.inputs().get(0), bytes));
    return new JobPlanner(Config.load(null, settings))
        .plan(request, inputs, new ApplicationId(1, 1), 4);
  }
}
