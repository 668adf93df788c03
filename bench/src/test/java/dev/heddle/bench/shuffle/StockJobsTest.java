package dev.heddle.bench.shuffle;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.bench.jobs.StockCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.io.TempDir;

/** Hadoop's terasort and wordcount write the same bytes with Heddle's plugins as without. */
@Tag("slow")
@EnabledForJreRange(maxVersion = 22, disabledReason = "Hadoop 3.4 does not run on later JDKs")
class StockJobsTest {
  private static final Path ROOT = Path.of(System.getProperty("heddle.root"));
  private static final Path SORT =
      ROOT.resolve("plugins-sort/hadoop/target/heddle-sort-hadoop.jar");
  private static final Path SHUFFLE =
      ROOT.resolve("plugins-shuffle/hadoop/target/heddle-shuffle-hadoop.jar");
  private static final String SERVICE = "yarn.nodemanager.aux-services.mapreduce_shuffle.";
  private static final String HEARTBEAT = "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms";
  private static final int REDUCERS = 2;

  private static final List<String> QUICK_AND_SPILLING =
      List.of(
          "-Dyarn.app.mapreduce.am.scheduler.heartbeat.interval-ms=100",
          "-Dmapreduce.client.completion.pollinterval=200",
          "-Dyarn.app.mapreduce.am.command-opts=-Xmx512m -XX:TieredStopAtLevel=1",
          "-Dmapred.child.java.opts=-Xmx512m -XX:TieredStopAtLevel=1",
          "-Dfs.file.impl.disable.cache=true",
          "-Dmapreduce.task.io.sort.mb=1",
          "-Dmapreduce.job.reduces=" + REDUCERS);

  private static final List<String> PLUGINS =
      List.of(
          // Jars on the local file system are not copied to the folder that the wildcard names.
          "-Dmapreduce.client.libjars.wildcard=false",
          "-libjars",
          SORT + "," + SHUFFLE,
          "-Dmapreduce.job.map.output.collector.class=dev.heddle.sort.hadoop.HeddleCollector",
          "-Dmapreduce.job.reduce.shuffle.consumer.plugin.class=dev.heddle.shuffle.hadoop.HeddleShuffleConsumer");

  @TempDir static Path folder;

  @BeforeAll
  static void runWithoutPlugins() throws Exception {
    assumeTrue(
        Files.isDirectory(ROOT.resolve("engine/stock-hadoop/target/server"))
            && Files.exists(SORT)
            && Files.exists(SHUFFLE),
        "needs the jars that `mvn verify` makes");
    Path text = Files.createDirectory(folder.resolve("text"));
    for (String file : List.of("LICENSE", "README.md")) {
      Files.writeString(text.resolve(file), Files.readString(ROOT.resolve(file)).repeat(200));
    }
    try (StockCluster cluster = StockCluster.hadoop(Map.of(HEARTBEAT, "100"))) {
      run(cluster, "teragen", List.of("-Dmapreduce.framework.name=local"), "60000", "rows");
      runBoth(cluster, List.of(), "stock");
    }
  }

  @Test
  void onHadoopsOwnYarn() throws Exception {
    Map<String, String> settings =
        Map.of(
            HEARTBEAT,
            "100",
            SERVICE + "class",
            "dev.heddle.shuffle.hadoop.HeddleShuffleHandler",
            SERVICE + "classpath",
            SHUFFLE.toString());
    try (StockCluster cluster = StockCluster.hadoop(settings)) {
      assertSameWithPlugins(cluster, "hadoop");
    }
  }

  @Test
  void onHeddle() throws Exception {
    try (StockCluster cluster = StockCluster.heddle(Map.of())) {
      assertSameWithPlugins(cluster, "heddle");
    }
  }

  private static void assertSameWithPlugins(StockCluster cluster, String name) throws Exception {
    runBoth(cluster, PLUGINS, name);
    for (String job : List.of("sorted", "counted")) {
      for (int reducer = 0; reducer < REDUCERS; reducer++) {
        String part = "-" + job + "/part-r-0000" + reducer;
        assertThat(folder.resolve(name + part))
            .isNotEmptyFile()
            .hasSameBinaryContentAs(folder.resolve("stock" + part));
      }
    }
    StringBuilder logs = new StringBuilder();
    try (Stream<Path> files = Files.walk(cluster.folder().resolve("cluster/state/userlogs"))) {
      for (Path file :
          files.filter(path -> path.getFileName().toString().startsWith("syslog")).toList()) {
        logs.append(Files.readString(file, ISO_8859_1));
      }
    }
    assertThat(
            logs.toString().lines().filter(line -> line.contains("Heddle's shuffle has fetched")))
        .hasSize(2 * REDUCERS);
    assertThat(logs.toString().lines().filter(line -> line.contains("Map output collector class")))
        .isNotEmpty()
        .allMatch(line -> line.contains("HeddleCollector"));
  }

  private static void runBoth(StockCluster cluster, List<String> options, String name)
      throws Exception {
    run(cluster, "terasort", options, folder.resolve("rows").toString(), name + "-sorted");
    List<String> compressing = new ArrayList<>(options);
    compressing.add("-Dmapreduce.map.output.compress=true");
    run(cluster, "wordcount", compressing, folder.resolve("text").toString(), name + "-counted");
  }

  private static void run(
      StockCluster cluster, String program, List<String> options, String input, String output)
      throws Exception {
    List<String> arguments = new ArrayList<>(options);
    arguments.addAll(QUICK_AND_SPILLING);
    arguments.addAll(List.of(input, folder.resolve(output).toString()));
    cluster.example(program, arguments.toArray(String[]::new));
  }
}
