package dev.heddle.bench.jobs;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.openjdk.jmh.runner.RunnerException;

/**
 * Times a sort of 1 GB, from the client's start to its exit: Heddle's MapReduce on Heddle's
 * daemons, and Hadoop's on Hadoop's.
 */
public final class TerasortSuite {
  private static final long ROWS = 10_000_000;
  private static final int CORES = Runtime.getRuntime().availableProcessors();

  private static final Map<String, String> HADOOP_DAEMONS =
      Map.of(
          "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", "50",
          "yarn.nodemanager.resource.memory-mb", Integer.toString(1024 + 4096 * CORES),
          "yarn.nodemanager.vmem-check-enabled", "false",
          "mapreduce.shuffle.manage.os.cache", "false");

  private final StockCluster heddle;
  private final StockCluster hadoop;
  private final Path rows;
  private final long checksum;

  private interface Sort {
    void into(Path output) throws IOException, InterruptedException;
  }

  private TerasortSuite(StockCluster heddle, StockCluster hadoop)
      throws IOException, InterruptedException {
    this.heddle = heddle;
    this.hadoop = hadoop;
    rows = heddle.folder().resolve("rows");
    checksum =
        counter(mr("teragen", "-Dmapreduce.job.maps=" + CORES, "" + ROWS, "" + rows), "CHECKSUM");
  }

  /** The two take turns, so that noise falls on both. The first round warms the daemons up. */
  public static Map<String, Double> run(boolean quick) throws RunnerException {
    if (Runtime.version().feature() > 22) {
      throw new RunnerException("Hadoop 3.4 needs JDK 17 to 22; point JAVA_HOME at one");
    }
    Map<String, String> node = Map.of("yarn.nodemanager.resource.cpu-vcores", "" + CORES);
    try (StockCluster heddle = StockCluster.heddle(node);
        StockCluster hadoop = StockCluster.hadoop(HADOOP_DAEMONS)) {
      return new TerasortSuite(heddle, hadoop).measure(quick ? 1 : 5);
    } catch (IOException | InterruptedException | RuntimeException e) {
      throw new RunnerException("the terasort suite failed: " + e, e);
    }
  }

  private Map<String, Double> measure(int rounds) throws IOException, InterruptedException {
    Sort ours = output -> mr("terasort", "" + rows, "" + output);
    List<Double> heddleSeconds = new ArrayList<>();
    List<Double> hadoopSeconds = new ArrayList<>();
    time("heddle, warming up", ours, true);
    time("hadoop, warming up", this::hadoopSort, false);
    for (int round = 0; round < rounds; round++) {
      heddleSeconds.add(time("heddle", ours, false));
      hadoopSeconds.add(time("hadoop", this::hadoopSort, false));
    }
    Map<String, Double> figures = new LinkedHashMap<>();
    figures.put("heddleTerasortSeconds", median(heddleSeconds));
    figures.put("hadoopTerasortSeconds", median(hadoopSeconds));
    figures.put("terasortSpeedup", median(hadoopSeconds) / median(heddleSeconds));
    return figures;
  }

  /** With {@code crossCheck}, Hadoop's validator must agree with Heddle's. */
  private double time(String side, Sort sort, boolean crossCheck)
      throws IOException, InterruptedException {
    Path output = heddle.folder().resolve("sorted");
    heddle.awaitIdle();
    hadoop.awaitIdle();
    // So that neither pays for writing out what the other left.
    Programs.run(List.of("sync"), heddle.folder().resolve("sync.log"));
    long start = System.nanoTime();
    sort.into(output);
    double seconds = (System.nanoTime() - start) / 1e9;
    System.err.printf("%-20s %6.2f s%n", side, seconds);

    String validated = mr("teravalidate", "" + output);
    if (counter(validated, "MAP_INPUT_RECORDS") != ROWS
        || counter(validated, "CHECKSUM") != checksum) {
      throw new IOException("the output of " + side + " does not hold the input's rows");
    }
    if (crossCheck) {
      Path report = hadoop.folder().resolve("report");
      example("teravalidate", output, report);
      String verdict = Files.readString(report.resolve("part-r-00000")).strip();
      if (!verdict.equals("checksum\t" + Long.toHexString(checksum))) {
        throw new IOException("Hadoop's teravalidate says of " + side + ": " + verdict);
      }
    }
    try (Stream<Path> files = Files.walk(output)) {
      files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
    }
    return seconds;
  }

  private void hadoopSort(Path output) throws IOException, InterruptedException {
    example("terasort", rows, output);
  }

  private void example(String program, Path input, Path output)
      throws IOException, InterruptedException {
    List<String> arguments = new ArrayList<>();
    hadoopTuning().forEach(setting -> arguments.add("-D" + setting));
    arguments.addAll(List.of("" + input, "" + output));
    hadoop.example(program, arguments.toArray(new String[0]));
  }

  /** One wave of tasks, each of which holds all its data in memory, and no needless wait. */
  private static List<String> hadoopTuning() {
    long bytesEach = ROWS * 100 / CORES;
    String jvm = "-Xms1600m -Xmx1600m -Xmn64m -XX:+UseSerialGC -XX:+UseTransparentHugePages";
    return List.of(
        "mapreduce.input.fileinputformat.split.minsize=" + bytesEach,
        "mapreduce.job.reduces=" + CORES,
        "mapreduce.map.memory.mb=2048",
        "mapreduce.reduce.memory.mb=2048",
        "mapreduce.map.java.opts=" + jvm,
        "mapreduce.reduce.java.opts=" + jvm,
        "mapreduce.task.io.sort.mb=" + Math.min(1300, (bytesEach * 5 / 4) >> 20),
        "mapreduce.map.sort.spill.percent=0.99",
        "mapreduce.reduce.shuffle.input.buffer.percent=0.9",
        "mapreduce.reduce.shuffle.memory.limit.percent=0.8",
        "mapreduce.reduce.shuffle.merge.percent=0.99",
        "mapreduce.reduce.input.buffer.percent=0.9",
        "mapreduce.job.reduce.slowstart.completedmaps=1.0",
        "mapreduce.map.speculative=false",
        "mapreduce.reduce.speculative=false",
        "mapreduce.terasort.final.sync=false",
        "mapreduce.terasort.partitions.sample=10000",
        "mapreduce.fileoutputcommitter.algorithm.version=2",
        "io.file.buffer.size=131072",
        // A task otherwise loses sight of the partition file that was localised for it.
        "fs.file.impl.disable.cache=true",
        "file.bytes-per-checksum=65536",
        "yarn.app.mapreduce.am.resource.mb=1024",
        "yarn.app.mapreduce.am.command-opts=-Xmx600m -XX:+UseSerialGC -XX:TieredStopAtLevel=1",
        "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms=50",
        "mapreduce.client.progressmonitor.pollinterval=100",
        "mapreduce.client.completion.pollinterval=100");
  }

  private String mr(String... arguments) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of("mr"));
    command.addAll(List.of(arguments));
    command.add("--conf=" + heddle.conf());
    return heddle.launcher(command);
  }

  private static long counter(String printed, String name) throws IOException {
    Matcher line = Pattern.compile("(?m)^" + name + " +([0-9]+)$").matcher(printed);
    if (!line.find()) {
      throw new IOException("the job has no counter " + name + ":\n" + printed);
    }
    return Long.parseLong(line.group(1));
  }

  private static double median(List<Double> seconds) {
    return seconds.stream().sorted().toList().get(seconds.size() / 2);
  }
}
