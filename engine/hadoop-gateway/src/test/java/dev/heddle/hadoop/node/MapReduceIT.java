package dev.heddle.hadoop.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.heddle.config.Config;
import dev.heddle.config.HadoopJars;
import dev.heddle.hadoop.MiniHdfs;
import dev.heddle.hadoop.StockHadoop;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.io.TempDir;

/** Hadoop's own MapReduce at its default sizes, on HDFS and two nodes of a development cluster. */
@EnabledForJreRange(maxVersion = StockHadoop.NEWEST_JDK)
class MapReduceIT {
  private static final Path ENGINE = Path.of(System.getProperty("heddle.root"), "engine");
  private static final String QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";
  private static final Duration PATIENCE = Duration.ofMinutes(8);

  @TempDir static Path folder;
  private static MiniHdfs hdfs;
  private static FileSystem files;

  @BeforeAll
  static void start() throws Exception {
    hdfs = new MiniHdfs(folder.resolve("hdfs"));
    files = hdfs.connect();
    write("/in/1", "to be or\nnot to be\n");
    write("/in/2", "naïve to\n");

    String classPath = "$HADOOP_CONF_DIR," + StockHadoop.CLIENT;
    Map<String, String> site = new HashMap<>();
    site.put("fs.defaultFS", hdfs.uri().toString());
    site.put("dfs.replication", "1");
    site.put("yarn.nodemanager.disk-health-checker.enable", "false");
    site.put(
        "yarn.nodemanager.aux-services.mapreduce_shuffle.class",
        "org.apache.hadoop.mapred.ShuffleHandler");
    site.put("yarn.application.classpath", classPath);
    site.put("mapreduce.application.classpath", classPath);
    site.put("mapreduce.framework.name", "yarn");
    site.put("mapreduce.map.speculative", "false");
    site.put("mapreduce.reduce.speculative", "false");
    site.put("mapreduce.admin.map.child.java.opts", QUICK_JVM);
    site.put("mapreduce.admin.reduce.child.java.opts", QUICK_JVM);
    site.put("yarn.app.mapreduce.am.admin-command-opts", QUICK_JVM + " <ADD_OPENS>");
    site.put("yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms", "100");
    Config.defaults().with(site).writeTo(folder.resolve("site"));
    heddle(
        "start",
        "cluster",
        "--hadoop",
        "--nodes=2",
        "--conf=site",
        "-D",
        "yarn.nodemanager.remote-app-log-dir=/logs");
  }

  @AfterAll
  static void stop() throws Exception {
    try (MiniHdfs running = hdfs;
        FileSystem connected = files) {
      heddle("stop", "cluster");
    }
  }

  @Test
  void wordcountRunsAndYarnLogsReadsItsLogs() throws Exception {
    String printed = job("hadoop-mapreduce-examples", "wordcount", "/in", "/counts");
    assertThat(printed).contains("Launched map tasks=2");
    assertThat(output("/counts")).isEqualTo("be\t2\nnaïve\t1\nnot\t1\nor\t1\nto\t3\n");

    String id = printed.replaceAll("(?s).*Submitted application (application_[0-9_]+).*", "$1");
    org.apache.hadoop.fs.Path archives = path("/logs/*/*/*/" + id + "/*[0-9]");
    int nodes = nodesThatRan(id);
    await().atMost(PATIENCE).until(() -> files.globStatus(archives).length == nodes);
    assertThat(client(List.of("org.apache.hadoop.yarn.client.cli.LogsCLI", "-applicationId", id)))
        .contains(
            "LogType:syslog.shuffle",
            "Created MRAppMaster for application",
            "Starting flush of map output");
  }

  @Test
  @Tag("slow")
  void aStreamingJobGetsItsFilesArchivesAndJars() throws Exception {
    Files.writeString(
        folder.resolve("map.sh"),
        "test -s pack/META-INF/MANIFEST.MF -a -s hadoop-auth-3.4.2.jar && exec tr ' ' '\\n'\n");
    job(
        "hadoop-streaming",
        "-files",
        "map.sh",
        "-archives",
        StockHadoop.jar("hadoop-annotations") + "#pack",
        "-libjars",
        StockHadoop.jar("hadoop-auth").toString(),
        "-input",
        "/in",
        "-output",
        "/streamed",
        "-mapper",
        "sh map.sh",
        "-reducer",
        "wc -l");
    assertThat(output("/streamed").strip()).isEqualTo("8");
  }

  @Test
  @Tag("slow")
  void anUberJobRunsInItsMaster() throws Exception {
    assertThat(
            job(
                "hadoop-mapreduce-examples",
                "pi",
                "-Dmapreduce.job.ubertask.enable=true",
                "2",
                "1000"))
        .contains("uber mode : true", "Estimated value of Pi is 3.14");
  }

  @Test
  @Tag("slow")
  void aJobRidesThroughAKillOfTheResourceManager() throws Exception {
    Path runs = Files.createFile(folder.resolve("runs"));
    Path gate = folder.resolve("gate");
    Files.writeString(
        folder.resolve("wait.sh"),
        "echo $CONTAINER_ID >>'%s'; until [ -e '%s' ]; do sleep 0.1; done; cat\n"
            .formatted(runs, gate));
    FutureTask<String> job =
        new FutureTask<>(
            () ->
                job(
                    "hadoop-streaming",
                    "-Dmapreduce.job.maps=1",
                    "-files",
                    "wait.sh",
                    "-input",
                    "/in",
                    "-output",
                    "/survived",
                    "-mapper",
                    "sh wait.sh",
                    "-reducer",
                    "wc -l"));
    new Thread(job).start();
    await().atMost(PATIENCE).until(() -> Files.readAllLines(runs).size() == 2 || job.isDone());

    long pid = Long.parseLong(Files.readString(folder.resolve("cluster/rm.pid")).strip());
    ProcessHandle manager = ProcessHandle.of(pid).orElseThrow();
    manager.destroyForcibly();
    Files.createFile(gate);
    await().atMost(PATIENCE).until(() -> manager.info().command().isEmpty() || !manager.isAlive());
    heddle("start", "cluster");

    assertThat(job.get()).contains("Launched map tasks=2");
    assertThat(output("/survived").strip()).isEqualTo("3");
    assertThat(Files.readAllLines(runs)).hasSize(2).doesNotHaveDuplicates();
  }

  private static int nodesThatRan(String id) {
    int nodes = 0;
    for (String node : List.of("nm-1", "nm-2")) {
      nodes += Files.exists(folder.resolve("cluster/state/userlogs/" + node + "/" + id)) ? 1 : 0;
    }
    assertThat(nodes).isPositive();
    return nodes;
  }

  /** The empty address stops the client from dialling Hadoop's default one. */
  private static String job(String jar, String... arguments) throws Exception {
    List<String> command = new ArrayList<>(List.of(arguments));
    command.add(arguments[0].startsWith("-") ? 0 : 1, "-Dmapreduce.jobhistory.address=");
    command.addAll(0, List.of("org.apache.hadoop.util.RunJar", StockHadoop.jar(jar).toString()));
    return client(command);
  }

  private static String client(List<String> arguments) throws Exception {
    Path logging =
        Files.writeString(
            folder.resolve("log4j.properties"),
            """
            log4j.rootLogger=INFO,out
            log4j.appender.out=org.apache.log4j.ConsoleAppender
            log4j.appender.out.layout=org.apache.log4j.SimpleLayout
            """);
    List<String> command = new ArrayList<>(arguments);
    command.addAll(
        0, List.of("-Dlog4j.configuration=" + logging.toUri(), "-Djava.io.tmpdir=" + folder));
    return run(
        StockHadoop.java(folder.resolve("cluster/conf") + ":" + StockHadoop.CLIENT, command));
  }

  private static void heddle(String... arguments) throws Exception {
    List<String> command = new ArrayList<>(List.of(arguments));
    command.addAll(
        0,
        List.of(
            "-D"
                + HadoopJars.FOLDER_PROPERTY
                + "="
                + ENGINE.resolve("hadoop-gateway/target/hadoop"),
            "-jar",
            ENGINE.resolve("cli/target/heddle.jar").toString(),
            "dev"));
    run(StockHadoop.java(".", command));
  }

  private static String run(ProcessBuilder program) throws Exception {
    Path log = Files.createTempFile(folder, "program", ".log");
    program.environment().keySet().removeIf(name -> name.matches("(HADOOP|YARN)_.*"));
    Process process = program.directory(folder.toFile()).redirectOutput(log.toFile()).start();
    try {
      boolean succeeded =
          process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS) && process.exitValue() == 0;
      assertThat(succeeded).as("%s", Files.readString(log)).isTrue();
      return Files.readString(log);
    } finally {
      process.destroyForcibly();
    }
  }

  private static void write(String name, String text) throws IOException {
    try (OutputStream out = files.create(path(name))) {
      out.write(text.getBytes(UTF_8));
    }
  }

  private static String output(String name) throws IOException {
    StringBuilder text = new StringBuilder();
    for (FileStatus part : files.globStatus(path(name + "/part-*"))) {
      try (InputStream in = files.open(part.getPath())) {
        text.append(new String(in.readAllBytes(), UTF_8));
      }
    }
    return text.toString();
  }

  private static org.apache.hadoop.fs.Path path(String name) {
    return new org.apache.hadoop.fs.Path(name);
  }
}
