package dev.heddle.bench.parts;

import dev.heddle.bench.sort.Data;
import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.sort.Collector;
import dev.heddle.spi.sort.CollectorContext;
import dev.heddle.spi.sort.CollectorProvider;
import dev.heddle.spi.sort.Combiner;
import dev.heddle.spi.sort.KeyOrder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.agrona.IoUtil;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** One operation is one map's output, from opening the collector to its last sorted record. */
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@SuppressWarnings("NullAway.Init")
public class CollectorBenchmark extends PluggablePart {
  @Param({"radix", "hash"})
  public String collector;

  @Param public Data data;

  @Param("1000000")
  public int records;

  /** With less than the data needs, it spills and merges. */
  @Param("256")
  public int memoryMb;

  private CollectorProvider provider;
  private Records input;
  private MapTask task;

  private record MapTask(PluginSettings settings, long memoryBytes, Path scratchFolder)
      implements CollectorContext {
    @Override
    public Optional<Combiner> combiner() {
      return Optional.empty();
    }

    @Override
    public int partitions() {
      return Data.PARTITIONS;
    }

    @Override
    public KeyOrder keyOrder() {
      return KeyOrder.BYTES;
    }

    @Override
    public void count(String counter, long amount) {}
  }

  @Setup
  public void prepare() throws IOException, InterruptedException {
    provider = find(CollectorProvider.class, CollectorProvider::name, collector);
    input = Records.of(data, records);
    PluginSettings job = config(Map.of()).forPlugins();
    task = new MapTask(job, (long) memoryMb << 20, Files.createTempDirectory("heddle-sort"));
  }

  @Benchmark
  public void sort() throws IOException {
    input.requireAllIn(run(new Records.Tally()));
  }

  /** Last, so that the compiler has seen only the timed writer. */
  @TearDown
  public void prove() throws IOException {
    try {
      input.requireSameAs(run(new Records.Proof()));
    } finally {
      IoUtil.delete(task.scratchFolder().toFile(), true);
    }
  }

  private <T extends Records.Tally> T run(T output) throws IOException {
    try (Collector open = provider.open(task)) {
      input.forEach(
          (partition, bytes, key, keyLength, valueLength) ->
              open.collect(partition, bytes, key, keyLength, bytes, key + keyLength, valueLength));
      open.finish(output);
    }
    return output;
  }
}
