package dev.heddle.bench.shuffle;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.openjdk.jmh.runner.RunnerException;

/**
 * Fetches large segments beside raw TCP, and small ones beside Hadoop's {@code ShuffleHandler}. The
 * contenders take turns, so that a busy machine slows them alike.
 */
public final class ShuffleSuite {
  /** Segments of 32 MB. */
  private static final Load LARGE = new Load(8, 2, 320_000);

  /** Segments of 4 KB. */
  private static final Load SMALL = new Load(500, 40, 41);

  private static final int REDUCERS_AT_ONCE = 4;
  private static final int WARM_UP_ROUNDS = 10;

  private ShuffleSuite() {}

  public static Map<String, Double> run(boolean quick) throws RunnerException {
    try {
      Path folder = Files.createTempDirectory("heddle-shuffle");
      try {
        return measure(folder, LARGE, SMALL, WARM_UP_ROUNDS, quick ? 21 : 101);
      } finally {
        try (Stream<Path> files = Files.walk(folder)) {
          files.sorted(Comparator.reverseOrder()).forEach(file -> file.toFile().delete());
        }
      }
    } catch (Exception e) {
      throw new RunnerException("the shuffle suite failed: " + e, e);
    }
  }

  static Map<String, Double> measure(Path folder, Load large, Load small, int warmUp, int rounds)
      throws Exception {
    Map<String, Double> figures = new LinkedHashMap<>();
    // The size of read that suits raw TCP depends on the machine, so it has two tries.
    try (HeddleCarrier heddle = new HeddleCarrier(large, folder.resolve("large"));
        RawTcp inPieces = new RawTcp(large, heddle::fileOf, 256 * 1024);
        RawTcp atOnce = new RawTcp(large, heddle::fileOf, Integer.MAX_VALUE)) {
      double[] seconds = race(large, 1, warmUp, rounds, List.of(heddle, inPieces, atOnce));
      double megabytes = large.bytesPerPartition() * large.partitions() / 1e6;
      double raw = Math.min(seconds[1], seconds[2]);
      figures.put("shuffleOverRawTcp", raw / seconds[0]);
      figures.put("heddleMegabytesPerSecond", megabytes / seconds[0]);
      figures.put("rawTcpMegabytesPerSecond", megabytes / raw);
    }
    try (HeddleCarrier heddle = new HeddleCarrier(small, folder.resolve("small"));
        HadoopCarrier hadoop = new HadoopCarrier(small, folder.resolve("hadoop"))) {
      double[] seconds = race(small, REDUCERS_AT_ONCE, warmUp, rounds, List.of(heddle, hadoop));
      int segments = small.maps() * small.partitions();
      figures.put("smallFetchSpeedup", seconds[1] / seconds[0]);
      figures.put("heddleSegmentsPerSecond", segments / seconds[0]);
      figures.put("hadoopSegmentsPerSecond", segments / seconds[1]);
    }
    return figures;
  }

  /** Returns each carrier's median time for the whole load, having checked its every record. */
  private static double[] race(
      Load load, int reducers, int warmUp, int rounds, List<Carrier> carriers) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(reducers);
    double[][] seconds = new double[carriers.size()][rounds];
    try {
      for (int round = -warmUp; round < rounds; round++) {
        for (int i = 0; i < carriers.size(); i++) {
          seconds[i][Math.max(0, round)] = time(load, carriers.get(i), threads);
        }
      }
    } finally {
      threads.shutdownNow();
    }
    for (Carrier carrier : carriers) {
      check(load, carrier);
    }
    return Stream.of(seconds)
        .mapToDouble(times -> Arrays.stream(times).sorted().toArray()[rounds / 2])
        .toArray();
  }

  private static double time(Load load, Carrier carrier, ExecutorService threads) throws Exception {
    List<Callable<Integer>> reducers = new ArrayList<>();
    for (int i = 0; i < load.partitions(); i++) {
      int partition = i;
      reducers.add(
          () -> {
            carrier.fetch(partition, null);
            return partition;
          });
    }
    long start = System.nanoTime();
    for (Future<Integer> reducer : threads.invokeAll(reducers)) {
      reducer.get();
    }
    return (System.nanoTime() - start) / 1e9;
  }

  static void check(Load load, Carrier carrier) throws IOException, InterruptedException {
    for (int partition = 0; partition < load.partitions(); partition++) {
      Load.Digest digest = new Load.Digest();
      carrier.fetch(partition, digest);
      if (digest.sum != load.digest(partition)) {
        throw new IOException(
            carrier.getClass().getSimpleName()
                + " brought wrong records for partition "
                + partition);
      }
    }
  }
}
