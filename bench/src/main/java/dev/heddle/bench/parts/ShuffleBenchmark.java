package dev.heddle.bench.parts;

import dev.heddle.bench.shuffle.LocalShuffle;
import dev.heddle.bench.sort.Data;
import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.service.AuxiliaryService;
import dev.heddle.spi.shuffle.ShuffleProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.agrona.IoUtil;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/**
 * One operation is one job's shuffle on one node: each map in turn writes its sorted output, and
 * then each reducer fetches and merges its partition. Push and pull divide the work differently
 * between the two, so they are timed together.
 */
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@SuppressWarnings("NullAway.Init")
public class ShuffleBenchmark extends PluggablePart {
  @Param("pull")
  public String shuffle;

  /** Of 100 bytes, over all maps. */
  @Param("1000000")
  public int records;

  @Param("16")
  public int maps;

  private final List<Records> outputs = new ArrayList<>();
  private Records input;
  private Path folder;
  private LocalShuffle node;
  private LocalShuffle.Job job;

  @Setup
  public void startService() throws Exception {
    ShuffleProvider provider = find(ShuffleProvider.class, ShuffleProvider::name, shuffle);
    AuxiliaryService service =
        find(AuxiliaryService.class, AuxiliaryService::name, provider.service());
    PluginSettings given = config(Map.of()).forPlugins();
    input = Records.of(Data.TERASORT, records);
    for (int map = 0; map < maps; map++) {
      outputs.add(input.sortedPart(map, maps));
    }
    folder = Files.createTempDirectory("heddle-shuffle");
    node = new LocalShuffle(provider, service, given, folder);
  }

  @Setup(Level.Invocation)
  public void startJob() throws Exception {
    job = node.startJob(maps, Data.PARTITIONS);
  }

  @Benchmark
  public void job() throws IOException, InterruptedException {
    input.requireAllIn(run(new Records.Tally()));
  }

  @TearDown(Level.Invocation)
  public void endJob() throws Exception {
    job.end();
  }

  /** Last, so that the compiler has seen only the timed reader. */
  @TearDown
  public void prove() throws Exception {
    try {
      startJob();
      input.requireSameAs(run(new Records.Proof()));
      endJob();
    } finally {
      node.close();
      IoUtil.delete(folder.toFile(), true);
    }
  }

  private <T extends Records.Tally> T run(T output) throws IOException, InterruptedException {
    for (int map = 0; map < maps; map++) {
      job.write(map, outputs.get(map)::writeTo);
    }
    for (int partition = 0; partition < Data.PARTITIONS; partition++) {
      output.startPartition(partition);
      job.fetch(partition, output);
    }
    return output;
  }
}
