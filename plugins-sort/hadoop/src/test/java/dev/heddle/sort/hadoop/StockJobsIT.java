package dev.heddle.sort.hadoop;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.io.TempDir;

/** Hadoop's example jobs in its local runner, with nothing of Heddle but the jar in -libjars. */
@EnabledForJreRange(maxVersion = 22, disabledReason = "Hadoop 3.4 does not run on later JDKs")
class StockJobsIT {
  private static final Path ROOT = Path.of(System.getProperty("heddle.root"));
  private static final List<String> WITH_HEDDLE =
      List.of(
          "-libjars",
          ROOT.resolve("plugins-sort/hadoop/target/heddle-sort-hadoop.jar").toString(),
          "-Dmapreduce.job.map.output.collector.class=" + HeddleCollector.class.getName());

  @TempDir Path folder;

  @Test
  @Tag("slow")
  void terasortGivesTheSameOutput() throws Exception {
    run("teragen", List.of(), "120000", "in");
    assertSameWithHeddle("terasort", 12_000_000);
  }

  @Test
  void wordcountGivesTheSameOutput() throws Exception {
    Random random = new Random(3);
    Files.write(
        Files.createDirectory(folder.resolve("in")).resolve("text"),
        Stream.generate(
                () ->
                    Stream.generate(
                            () ->
                                "é"
                                    + Integer.toString(
                                        random.nextInt(1 << 17) >> random.nextInt(17), 36))
                        .limit(10)
                        .collect(Collectors.joining(" ")))
            .limit(50_000)
            .toList());
    assertSameWithHeddle("wordcount", 300_000);
  }

  private void assertSameWithHeddle(String job, long leastBytes) throws Exception {
    assertThat(run(job, List.of(), "in", "stock")).doesNotContain("dev.heddle");
    assertThat(run(job, WITH_HEDDLE, "in", "heddle")).contains("dev.heddle.sort.SpillWriter ");
    long bytes = 0;
    for (int reducer = 0; reducer < 3; reducer++) {
      Path stock = folder.resolve("stock/part-r-0000" + reducer);
      assertThat(Files.mismatch(folder.resolve("heddle/part-r-0000" + reducer), stock))
          .isEqualTo(-1);
      bytes += Files.size(stock);
    }
    assertThat(bytes).isGreaterThanOrEqualTo(leastBytes);
  }

  /** Returns the list of the classes that were loaded. */
  private String run(String job, List<String> options, String... arguments)
      throws IOException, InterruptedException {
    List<String> line =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xlog:class+load:file=classes.txt::filecount=0",
                "-cp",
                Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                    .filter(
                        entry ->
                            entry.endsWith(".jar")
                                && !Path.of(entry).getFileName().toString().startsWith("heddle-"))
                    .collect(Collectors.joining(File.pathSeparator)),
                "org.apache.hadoop.examples.ExampleDriver",
                job));
    line.addAll(options);
    line.addAll(
        List.of(
            "-Dhadoop.tmp.dir=" + folder.resolve("tmp"),
            "-Dmapreduce.jobtracker.staging.root.dir=" + folder.resolve("staging"),
            "-Dmapreduce.client.completion.pollinterval=50",
            "-Dmapreduce.client.progressmonitor.pollinterval=50",
            "-Dmapreduce.task.io.sort.mb=1",
            "-Dmapreduce.job.reduces=3"));
    line.addAll(List.of(arguments));
    Path log = folder.resolve("log");
    Process process =
        new ProcessBuilder(line)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      assertThat(process.waitFor(3, TimeUnit.MINUTES)).as("%s ends", job).isTrue();
    } finally {
      process.destroyForcibly();
    }
    assertThat(process.exitValue()).as("%s", Files.readString(log)).isZero();
    return Files.readString(folder.resolve("classes.txt"));
  }
}
