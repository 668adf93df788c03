package dev.heddle.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigCheckTest {
  private static final String ROOT = "yarn.scheduler.capacity.root.";

  @TempDir Path folder;

  /** The first setting is on line 2. */
  private void write(String file, String... settings) throws IOException {
    String[] properties =
        Stream.of(settings)
            .map(setting -> setting.split("=", 2))
            .map(pair -> Folder.property(pair[0], pair[1]))
            .toArray(String[]::new);
    Files.writeString(folder.resolve(file), Folder.document(properties));
  }

  private ConfigCheck check() {
    return ConfigCheck.of(folder, Map.of());
  }

  @Test
  void agreesWithHadoopOnOperatorsFiles() throws IOException {
    Path sets = Path.of(System.getProperty("heddle.root"), "../shared/configs");
    assumeTrue(Files.isDirectory(sets), "the real configuration sets are not in ../shared");
    List<String> rows = Files.readAllLines(sets.resolve("expected.tsv"));
    List<String> columns = List.of(rows.get(0).split("\t"));
    assertThat(rows).hasSizeGreaterThan(1);
    for (String row : rows.subList(1, rows.size())) {
      Function<String, String> field = name -> row.split("\t", -1)[columns.indexOf(name)];
      String name = field.apply("name");
      ConfigCheck check = ConfigCheck.of(sets.resolve(name), Map.of());
      if (field.apply("valid").equals("no")) {
        assertThat(check.errors())
            .as(name)
            .isNotEmpty()
            .allMatch(error -> error.matches(".*\\.xml:\\d+: .*"));
        continue;
      }
      assertThat(check.errors()).as(name).isEmpty();
      assertThat(check.scheduler()).as(name).isEqualTo(field.apply("scheduler"));
      if (field.apply("valid").equals("older")) {
        assertThat(check.warnings())
            .as(name)
            .anyMatch(warning -> warning.matches(".*-scheduler\\.xml:\\d+: .*"));
        continue;
      }
      assertThat(check.queues())
          .as(name)
          .filteredOn(ConfigCheck.Queue::leaf)
          .hasSize(Integer.parseInt(field.apply("leaves")));
      Map<String, OptionalDouble> shares = new HashMap<>();
      check.queues().forEach(queue -> shares.put(queue.path(), queue.guaranteedShare()));
      if (field.apply("shares").equals("-")) {
        assertThat(shares.get("root.default")).as(name).isEmpty();
        continue;
      }
      for (String share : field.apply("shares").split(";", -1)) {
        String[] pair = share.split("=", 2);
        assertThat(shares.get(pair[0]))
            .as(name + " " + share)
            .hasValueCloseTo(Double.parseDouble(pair[1]), within(1e-6));
      }
    }
  }

  @Test
  void listsEveryErrorWithItsLine() throws IOException {
    write(
        "yarn-site.xml",
        "yarn.resourcemanager.am.max-attempts=two",
        "yarn.nodemanager.resource.memory-mb=8g");
    write(
        "capacity-scheduler.xml",
        ROOT + "queues=a,b",
        ROOT + "a.capacity=60",
        ROOT + "b.capacity=50",
        ROOT + "b.state=OFF");
    assertThat(check().errors())
        .map(error -> error.replaceAll(".*/(\\S+:\\d+): .*", "$1"))
        .containsExactlyInAnyOrder(
            "yarn-site.xml:2",
            "yarn-site.xml:3",
            "capacity-scheduler.xml:2",
            "capacity-scheduler.xml:5");
  }

  @ParameterizedTest
  @CsvSource({
    "yarn.nodemanager.disk-health-checker.max-disk-utilization-percentage, yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage",
    "yarn.nodemanager.resource.memory.mb, yarn.nodemanager.resource.memory-mb",
    "yarn.resourcemanger.hostname, yarn.resourcemanager.hostname",
    "yarn.scheduler.capacity.root.default.capacitiy, yarn.scheduler.capacity.root.default.capacity",
    "yarn.scheduler.capacity.root.defualt.capacity, yarn.scheduler.capacity.root.default.capacity",
    "yarn.scheduler.capacity.root.acl_administer_queues, yarn.scheduler.capacity.root.acl_administer_queue"
  })
  void offersTheKeyThatWasMeant(String typed, String meant) throws IOException {
    write("yarn-site.xml", typed + "=100");
    assertThat(check().warnings())
        .singleElement()
        .asString()
        .contains("yarn-site.xml:2: " + typed)
        .endsWith(" " + meant + "?");
    assertThat(check().ignored()).containsExactly(typed);
  }

  @Test
  void hadoopsOwnKeysAreIgnoredAndNotCalledMisspelt() throws IOException {
    write(
        "yarn-site.xml",
        "yarn.resourcemanager.zk-address=x",
        "yarn.rm.liveness-monitor.expiry-interval-ms=1",
        "dfs.replication=1",
        "dfs.blocksize=1");
    assertThat(check().warnings()).isEmpty();
    assertThat(check().ignored())
        .containsExactly(
            "yarn.resourcemanager.zk-address",
            "yarn.rm.liveness-monitor.expiry-interval-ms",
            "2 settings of other Hadoop components: dfs.*");
  }

  @Test
  void theLogFolderOfHadoopsLauncherHasAValue() throws IOException {
    write(
        "yarn-site.xml", "hadoop.tmp.dir=/data", "yarn.nodemanager.log-dirs=${yarn.log.dir}/user");
    assertThat(Config.load(folder, Map.of()).get(NodeSettings.LOG_DIRS))
        .containsExactly(Path.of("/data/logs/user"));
  }

  @Test
  void findsContradictionsAcrossFiles() throws IOException {
    write(
        "yarn-site.xml",
        "yarn.nodemanager.resource.memory-mb=4096",
        "yarn.scheduler.maximum-allocation-mb=6144");
    write(
        "mapred-site.xml",
        "mapred.job.map.memory.mb=1024",
        "mapreduce.map.java.opts=-Xmx512m -Xmx2g",
        "mapreduce.reduce.memory.mb=8192",
        "yarn.scheduler.minimum-allocation-mb=8192");
    assertThat(check().errors()).isEmpty();
    assertThat(check().warnings())
        .satisfiesExactly(
            warning ->
                assertThat(warning).contains("mapred-site.xml:5", "belongs in yarn-site.xml"),
            warning -> assertThat(warning).contains("yarn-site.xml:3", "6144", "4096"),
            warning -> assertThat(warning).contains("mapred-site.xml:3", "2048 MB", "-Xmx819m"),
            warning -> assertThat(warning).contains("mapred-site.xml:4", "8192", "6144"));
  }

  @Test
  void aLoneFairFileIsCheckedAndIsCopiedWithTheSettings(@TempDir Path copy) throws IOException {
    Files.writeString(
        folder.resolve("fair-scheduler.xml"), "<allocations><queue name='a'/></allocations>");
    Config.load(folder, Map.of()).writeTo(copy);
    ConfigCheck check = ConfigCheck.of(copy, Map.of());
    assertThat(check.scheduler()).isEqualTo("fair");
    assertThat(check.queues()).extracting(ConfigCheck.Queue::path).contains("root.a");
    assertThat(check.warnings()).anyMatch(warning -> warning.contains("scheduler.class"));
  }

  @ParameterizedTest
  @CsvSource({"49152, 12, 2048", "65536, 4, 6528", "2048, 1, 768", "640, 64, 256"})
  void suggestionsFollowTheRuleOfThumbAndPassTheCheck(long memoryMb, int cores, long mapMb)
      throws IOException {
    MemoryAdvice advice = MemoryAdvice.forMachine(memoryMb, cores);
    assertThat(advice.mapMb()).isEqualTo(mapMb);
    assertThat(advice.reduceMb()).isEqualTo(2 * mapMb);
    for (var file : advice.settings().entrySet()) {
      write(
          file.getKey(),
          file.getValue().entrySet().stream().map(Object::toString).toArray(String[]::new));
    }
    assertThat(check().errors()).isEmpty();
    assertThat(check().warnings()).isEmpty();
  }

  @Test
  void whatTheResourceManagerWouldRefuseIsAnError() throws IOException {
    write("yarn-site.xml", "yarn.nm.liveness-monitor.expiry-interval-ms=1000");
    assertThat(check().errors())
        .singleElement()
        .asString()
        .contains("yarn-site.xml:2", "above the 1000 ms");

    String types = IntStream.range(0, 62).mapToObj(i -> "r" + i).collect(Collectors.joining(","));
    write("yarn-site.xml", "yarn.resource-types=" + types);
    assertThat(check().errors()).isEmpty();
    write("yarn-site.xml", "yarn.resource-types=more," + types);
    assertThat(check().errors()).singleElement().asString().contains("the limit is 62");
  }
}
