package dev.heddle.bench.parts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.bench.Examples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the jar from another folder, as a plugin's author would, for the shortest of times. */
class BenchmarksJarIT {
  private static final Path ROOT = Path.of(System.getProperty("heddle.root"));

  private static final List<String> JAVA =
      List.of(
          Path.of(System.getProperty("java.home"), "bin", "java").toString(),
          "-XX:TieredStopAtLevel=1",
          "-jar",
          ROOT.resolve("bench/target/benchmarks.jar").toString());

  private static final String BRIEFLY = " -foe true -wi 0 -i 1 -r 50ms -rff scores.csv";

  @TempDir Path folder;

  @Test
  void theManualHasEverySuite() throws Exception {
    List<String> suites =
        run(0, "-l")
            .lines()
            .filter(line -> line.startsWith("dev.heddle."))
            .map(line -> line.replaceAll(".*\\.(\\w+)\\.\\w+", "`$1`"))
            .toList();
    assertThat(suites).contains("`PolicyBenchmark`", "`SchedulerBenchmark`");
    assertThat(Files.readString(ROOT.resolve("docs/benchmarks.md"))).contains(suites);
  }

  @Test
  void measuresAPolicyFromItsJarWithItsSettings() throws Exception {
    Path jar = Examples.build("policy", folder.resolve("a plugin"));
    String output =
        run(
            0,
            "PolicyBenchmark -p policy=express -p nodes=20 -p applications=20 -p demand=100 -prof gc"
                + " -p settings=example.express.percent=1 -jvmArgsAppend -Xss2m"
                + BRIEFLY,
            "-p",
            "plugin=" + jar);
    assertThat(output)
        .as("express is held to its ceiling")
        .containsPattern("audited, [45]\\d% full");
    assertThat(scores()).anyMatch(line -> line.contains("gc.alloc.rate.norm"));
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({
    "collector, CollectorBenchmark -p collector=simple -p data=WORDS",
    "push-shuffle, ShuffleBenchmark -p shuffle=push -p maps=2"
  })
  void measuresAPluginFromItsFolder(String example, String choice) throws Exception {
    Examples.build(example, folder.resolve("mine"));
    run(0, choice + " -p plugin=mine -p records=20000" + BRIEFLY);
    assertThat(scores()).hasSize(1);
  }

  @Tag("slow")
  @Test
  void everyPartPassesItsChecks() throws Exception {
    long methods = run(0, "-l parts").lines().filter(line -> line.startsWith("dev.")).count();
    run(0, "parts -f 0 -p nodes=50 -p applications=50 -p records=20000" + BRIEFLY);
    assertThat(scores().stream().map(line -> line.split(",", 2)[0]).distinct())
        .hasSize((int) methods);
    run(0, "TransportBenchmark.roundTrip -p medium=UDP" + BRIEFLY);
    assertThat(scores()).as("a fork has what Aeron needs opened").hasSize(1);
  }

  @Tag("slow")
  @Test
  void namesAPluginThatIsNotThere() throws Exception {
    assertThat(run(1, "PolicyBenchmark -f 0 -p policy=express" + BRIEFLY))
        .contains("no PolicyProvider is named 'express'; those present are capacity, fair, fifo");
    assertThat(run(1, "CollectorBenchmark -f 0 -p plugin=gone" + BRIEFLY))
        .contains("there is no jar or folder");
  }

  private List<String> scores() throws IOException {
    return Files.readAllLines(folder.resolve("scores.csv")).stream().skip(1).toList();
  }

  private String run(int status, String words, String... more) throws Exception {
    List<String> line = new ArrayList<>(JAVA);
    // JMH keeps its lock there, and these runs must not turn away a real one.
    line.add(1, "-Djava.io.tmpdir=" + folder);
    line.addAll(List.of(words.split(" ", -1)));
    line.addAll(List.of(more));
    Path output = folder.resolve("output");
    Process process =
        new ProcessBuilder(line)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(process.waitFor(5, TimeUnit.MINUTES)).as("it ends").isTrue();
    } finally {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
    String text = Files.readString(output);
    assertThat(process.exitValue()).as(text).isEqualTo(status);
    return text;
  }
}
