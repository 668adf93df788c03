package dev.heddle.hadoop.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.config.HadoopJars;
import dev.heddle.hadoop.MiniHdfs;
import dev.heddle.hadoop.StockHadoop;
import dev.heddle.mapreduce.fs.JobFileSystem;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.io.TempDir;

/** {@code heddle mr}, from the packaged jars, on a real NameNode and DataNode. */
@EnabledForJreRange(maxVersion = StockHadoop.NEWEST_JDK)
class JobsOnHdfsIT {
  private static final Path ROOT = Path.of(System.getProperty("heddle.root"));

  @TempDir static Path folder;
  private static MiniHdfs hdfs;
  private static FileSystem files;

  @BeforeAll
  static void start() throws IOException {
    hdfs = new MiniHdfs(folder.resolve("hdfs"));
    files = hdfs.connect();
  }

  @AfterAll
  static void stop() throws IOException {
    files.close();
    hdfs.close();
  }

  @Test
  void aJobReadsAndWritesHdfsNearItsBlocks() throws Exception {
    try (OutputStream out =
        files.create(path("/text/naïve [1] 100%.txt"), true, 4096, (short) 1, 1 << 20)) {
      out.write("one two\r\ntwo\n".repeat(200_000).getBytes(UTF_8));
    }
    try (OutputStream out = new GZIPOutputStream(files.create(path("/text/more.gz")))) {
      out.write("three one".getBytes(UTF_8));
    }

    String said =
        mr(
            0,
            "wordcount",
            hdfs.uri() + "/text",
            hdfs.uri() + "/new/counts",
            "-Dmapreduce.input.fileinputformat.split.maxsize=1048576",
            "-Dmapreduce.job.running.map.limit=1",
            "-Dyarn.nodemanager.hostname="
                + files.getFileBlockLocations(path("/text/more.gz"), 0, 1)[0].getHosts()[0],
            "-Ddfs.replication=2");

    assertThat(said).containsPattern("DATA_LOCAL_MAPS +4\n").doesNotContain("ignored");
    try (InputStream in = files.open(path("/new/counts/part-r-00000"))) {
      assertThat(in).hasContent("one\t200001\nthree\t1\ntwo\t400000\n");
    }
    assertThat(files.getFileStatus(path("/new/counts/part-r-00000")).getReplication())
        .isEqualTo((short) 2);
    assertThat(names("/new")).containsExactly("counts");
    assertThat(names("/new/counts")).containsExactly("_SUCCESS", "part-r-00000");
  }

  @Test
  void theCallsThatFenceACommitFailAsOnALocalDisk() throws IOException {
    JobFileSystem job =
        new HdfsProvider()
            .open(URI.create("hdfs:///"), Map.of("fs.defaultFS", hdfs.uri().toString()));
    job.makeFolder("/fence/taken");
    job.create("/fence/part").close();

    assertThatThrownBy(() -> job.create("/fence/gone/part"))
        .isInstanceOf(NoSuchFileException.class);
    assertThatThrownBy(() -> job.create("/fence/part"))
        .hasMessageContaining("exists")
        .hasMessageNotContaining("\n");
    assertThatThrownBy(() -> job.rename("/fence/part", "/fence/taken"))
        .isInstanceOf(IOException.class);
    assertThatThrownBy(() -> job.rename("/fence/part", "/fence/gone/part"))
        .isInstanceOf(IOException.class);
    assertThatThrownBy(() -> job.rename("/fence/gone", "/fence/new"))
        .isInstanceOf(IOException.class);
    assertThat(names("/fence")).containsExactly("part", "taken");
    assertThatThrownBy(() -> new HdfsProvider().open(URI.create("hdfs:///"), Map.of()))
        .hasMessageContaining("hdfs://HOST:PORT");
  }

  @Test
  @Tag("slow")
  void aClustersNameServiceComesFromItsHdfsSiteFile() throws Exception {
    Path base = Files.createDirectory(folder.resolve("base"));
    Files.writeString(
        base.resolve("hdfs-site.xml"),
        Stream.of(
                "dfs.nameservices=lake",
                "dfs.ha.namenodes.lake=a",
                "dfs.namenode.rpc-address.lake.a=" + hdfs.uri().getAuthority(),
                "dfs.client.failover.proxy.provider.lake=org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider")
            .map(
                pair ->
                    "<property><name>"
                        + pair.replace("=", "</name><value>")
                        + "</value></property>")
            .collect(Collectors.joining("", "<configuration>", "</configuration>")));
    String cluster = folder.resolve("cluster").toString();
    String conf = "--conf=" + cluster + "/conf";
    heddle(0, List.of("dev", "start", cluster, "--conf=" + base, "-Dfs.defaultFS=hdfs://lake"));
    try {
      String made = mr(0, "teragen", "30000", "hdfs:///rows", conf);
      mr(
          0,
          "terasort",
          "hdfs://lake/rows",
          "hdfs:///sorted",
          "-Dmapreduce.job.reduces=2",
          "-Dmapreduce.job.running.reduce.limit=1",
          conf);

      assertThat(mr(0, "teravalidate", "hdfs:///sorted", conf))
          .containsPattern(
              "CHECKSUM +" + made.replaceAll("(?s).*CHECKSUM +([0-9]+).*", "$1") + "\n");
      assertThat(mr(2, "terasort", "hdfs:///rows", "hdfs:///sorted", conf))
          .contains("exists already");
      assertThat(mr(2, "teravalidate", "/no/rows", conf)).contains("hdfs:///PATH");
    } finally {
      heddle(0, List.of("dev", "stop", cluster));
    }
  }

  private static String mr(int status, String... arguments) throws Exception {
    return heddle(status, Stream.concat(Stream.of("mr"), Stream.of(arguments)).toList());
  }

  private static String heddle(int status, List<String> arguments) throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-D"
                    + HadoopJars.FOLDER_PROPERTY
                    + "="
                    + ROOT.resolve("engine/hadoop-gateway/target/hadoop"),
                "-jar",
                ROOT.resolve("engine/cli/target/heddle.jar").toString()));
    command.addAll(arguments);
    Path log = Files.createTempFile(folder, "log", null);
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
    builder.environment().keySet().removeAll(Set.of("YARN_CONF_DIR", "HADOOP_CONF_DIR"));
    Process process = builder.start();
    try {
      assertThat(process.waitFor(4, TimeUnit.MINUTES)).as(Files.readString(log)).isTrue();
      assertThat(process.exitValue()).as(Files.readString(log)).isEqualTo(status);
      return Files.readString(log);
    } finally {
      process.destroy();
    }
  }

  private static List<String> names(String path) throws IOException {
    return Arrays.stream(files.listStatus(path(path)))
        .map(FileStatus::getPath)
        .map(child -> child.getName())
        .toList();
  }

  private static org.apache.hadoop.fs.Path path(String path) {
    return new org.apache.hadoop.fs.Path(null, null, path);
  }
}
