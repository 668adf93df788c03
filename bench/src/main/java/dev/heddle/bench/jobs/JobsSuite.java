package dev.heddle.bench.jobs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.openjdk.jmh.runner.RunnerException;

/**
 * Times the same jobs, from the client's start to its exit, on Hadoop's daemons and on Heddle's.
 */
public final class JobsSuite {
  private static final int CONTAINERS = 20;
  private static final int FILES = 3;
  private static final int WORDS_IN_A_FILE = 200_000;
  private static final int REDUCES = 2;

  private static final Map<String, String> TUNED =
      Map.of("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", "100");

  private interface Job {
    String run() throws IOException, InterruptedException;
  }

  private final Map<String, List<Double>> seconds = new LinkedHashMap<>();

  private JobsSuite() {}

  /** The clusters take turns, so that noise falls on all. The first round warms the daemons up. */
  public static Map<String, Double> run(boolean quick) throws RunnerException {
    if (Runtime.version().feature() > 22) {
      throw new RunnerException("Hadoop 3.4 needs JDK 17 to 22; point JAVA_HOME at one");
    }
    JobsSuite suite = new JobsSuite();
    try (StockCluster heddle = StockCluster.heddle(Map.of());
        StockCluster hadoop = StockCluster.hadoop(Map.of());
        StockCluster tuned = StockCluster.hadoop(TUNED)) {
      for (int round = 0; round <= (quick ? 2 : 5); round++) {
        if (round == 1) {
          suite.seconds.clear();
        }
        suite.stockJobs("heddle", heddle, round);
        suite.nativeShell(heddle);
        suite.stockJobs("hadoop", hadoop, round);
        suite.stockJobs("hadoopTuned", tuned, round);
      }
    } catch (IOException | InterruptedException | RuntimeException e) {
      throw new RunnerException("the jobs suite failed: " + e, e);
    }
    return suite.figures();
  }

  private void stockJobs(String side, StockCluster cluster, int round)
      throws IOException, InterruptedException {
    time(
        side + "ShellSeconds",
        cluster,
        CONTAINERS,
        () -> cluster.shell("--num_containers", "" + CONTAINERS, "--shell_command", "true"));

    Path in = Files.createDirectory(cluster.folder().resolve("in" + round));
    Path out = cluster.folder().resolve("out" + round);
    Map<String, Integer> expected = writeWords(in);
    time(
        side + "WordcountSeconds",
        cluster,
        FILES + REDUCES,
        () ->
            cluster.example("wordcount", "-Dmapreduce.job.reduces=" + REDUCES, "" + in, "" + out));
    Map<String, Integer> counted = new HashMap<>();
    for (int part = 0; part < REDUCES; part++) {
      for (String line : Files.readAllLines(out.resolve("part-r-0000" + part))) {
        int tab = line.indexOf('\t');
        counted.merge(
            line.substring(0, tab), Integer.valueOf(line.substring(tab + 1)), Integer::sum);
      }
    }
    if (!counted.equals(expected)) {
      throw new IOException("wordcount's counts are wrong on " + side);
    }
  }

  private void nativeShell(StockCluster cluster) throws IOException, InterruptedException {
    List<String> command =
        List.of("run", "--conf", "" + cluster.conf(), "-n", "" + CONTAINERS, "--", "true");
    for (int i = 0; i < 3; i++) {
      time("heddleNativeShellSeconds", cluster, CONTAINERS, () -> cluster.launcher(command));
    }
  }

  /** Fails unless the node ran a master and so many tasks. */
  private void time(String name, StockCluster cluster, int tasks, Job job)
      throws IOException, InterruptedException {
    long before = cluster.containersRun();
    long start = System.nanoTime();
    job.run();
    double taken = (System.nanoTime() - start) / 1e9;
    cluster.awaitIdle();
    long ran = cluster.containersRun() - before;
    if (ran <= tasks) {
      throw new IOException("only " + ran + " containers ran for " + name);
    }
    System.err.printf("%-32s %6.2f%n", name, taken);
    seconds.computeIfAbsent(name, unused -> new ArrayList<>()).add(taken);
  }

  private static Map<String, Integer> writeWords(Path folder) throws IOException {
    Random random = new Random(1);
    Map<String, Integer> counts = new HashMap<>();
    for (int file = 0; file < FILES; file++) {
      StringBuilder text = new StringBuilder();
      for (int i = 1; i <= WORDS_IN_A_FILE; i++) {
        String word = "w" + (int) (20_000 * Math.pow(random.nextDouble(), 3));
        counts.merge(word, 1, Integer::sum);
        text.append(word).append(i % 10 == 0 ? '\n' : ' ');
      }
      Files.writeString(folder.resolve(file + ".txt"), text);
    }
    return counts;
  }

  private Map<String, Double> figures() {
    Map<String, Double> figures = new LinkedHashMap<>();
    seconds.keySet().forEach(name -> figures.put(name, median(name)));
    for (String tuning : List.of("", "Tuned")) {
      double shell = median("hadoop" + tuning + "ShellSeconds");
      double wordcount = median("hadoop" + tuning + "WordcountSeconds");
      figures.put("stockShellSpeedup" + tuning, shell / median("heddleShellSeconds"));
      figures.put("nativeShellSpeedup" + tuning, shell / median("heddleNativeShellSeconds"));
      figures.put("stockMapReduceSpeedup" + tuning, wordcount / median("heddleWordcountSeconds"));
    }
    return figures;
  }

  private double median(String name) {
    List<Double> sorted = seconds.getOrDefault(name, List.of()).stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }
}
