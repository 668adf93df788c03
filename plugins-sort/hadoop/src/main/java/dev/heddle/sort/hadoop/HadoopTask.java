package dev.heddle.sort.hadoop;

import dev.heddle.sort.SortCounters;
import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.sort.KeyOrder;
import dev.heddle.spi.sort.TaskContext;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.jspecify.annotations.Nullable;

/** A Hadoop map task, as a collector sees it. */
final class HadoopTask implements TaskContext, Closeable {
  private final MapOutputCollector.Context context;
  private final KeyOrder keyOrder;
  private final int partitions;
  private final long memoryBytes;
  private @Nullable Path scratchFolder;

  HadoopTask(MapOutputCollector.Context context, KeyOrder keyOrder) {
    this.context = context;
    this.keyOrder = keyOrder;
    partitions = context.getJobConf().getNumReduceTasks();
    memoryBytes =
        (long) context.getJobConf().getInt(MRJobConfig.IO_SORT_MB, MRJobConfig.DEFAULT_IO_SORT_MB)
            << 20;
  }

  @Override
  public PluginSettings settings() {
    return key -> Optional.ofNullable(context.getJobConf().getTrimmed(key));
  }

  @Override
  public int partitions() {
    return partitions;
  }

  @Override
  public KeyOrder keyOrder() {
    return keyOrder;
  }

  @Override
  public long memoryBytes() {
    return memoryBytes;
  }

  /** Made at the first spill, in the place that Hadoop gives for that. */
  @Override
  public synchronized Path scratchFolder() {
    if (scratchFolder == null) {
      try {
        var place = context.getMapTask().getMapOutputFile().getSpillFileForWrite(0, memoryBytes);
        scratchFolder =
            Files.createDirectories(
                Path.of(place.toUri().getPath()),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      } catch (IOException e) {
        throw new UncheckedIOException("cannot make a folder for spill files: " + e, e);
      }
    }
    return scratchFolder;
  }

  /** Every count is a sign of life, but only Hadoop's own counters are kept. */
  @Override
  public void count(String counter, long amount) {
    context.getReporter().progress();
    if (counter.equals(SortCounters.SPILLED_RECORDS)) {
      context.getReporter().getCounter(TaskCounter.SPILLED_RECORDS).increment(amount);
    }
  }

  @Override
  public synchronized void close() throws IOException {
    if (scratchFolder != null) {
      Files.deleteIfExists(scratchFolder);
    }
  }
}
