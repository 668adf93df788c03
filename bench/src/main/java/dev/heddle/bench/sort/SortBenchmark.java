package dev.heddle.bench.sort;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.FileUtil;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** One operation is one map's output, from its first record to its finished files. */
@State(Scope.Thread)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.SECONDS)
@Warmup(iterations = 2)
@Measurement(iterations = 5)
@Fork(
    value = 1,
    jvmArgsAppend = {
      "-Xms2g",
      "-Xmx2g",
      "-XX:+UseParallelGC",
      "-XX:+AlwaysPreTouch",
      "-XX:+UseTransparentHugePages"
    })
@SuppressWarnings("NullAway.Init")
public class SortBenchmark {
  @Param public Sorter sorter;
  @Param public Data data;

  @Param("" + OneMap.ROOMY_MB)
  public int bufferMb;

  private final Fingerprint input = new Fingerprint();
  private Path folder;
  private Data.Mapper mapper;
  private OneMap map;

  @Setup
  public void prepare() throws IOException, InterruptedException {
    folder = Files.createTempDirectory("heddle-sort");
    mapper = data.mapper(data.records);
    mapper.map(input);
  }

  @Setup(Level.Iteration)
  public void open() throws IOException, ClassNotFoundException {
    map = new OneMap(sorter, data, bufferMb, folder);
  }

  @Benchmark
  public void sort() throws IOException, InterruptedException, ClassNotFoundException {
    map.run(mapper);
  }

  @TearDown(Level.Iteration)
  public void check() throws IOException {
    try {
      map.check(input);
    } finally {
      map.deleteFiles();
    }
  }

  @TearDown
  public void clean() {
    FileUtil.fullyDelete(folder.toFile());
  }
}
