package dev.heddle.sort.hadoop;

import dev.heddle.sort.PartitionCombiner;
import dev.heddle.sort.RadixProvider;
import dev.heddle.spi.sort.Collector;
import java.io.Closeable;
import java.io.IOException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.MapOutputFile;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapred.SpillRecord;
import org.apache.hadoop.mapred.Task.TaskReporter;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.util.ReflectionUtils;
import org.jspecify.annotations.Nullable;

/** One Hadoop map's output, from its first record to the two files that a shuffle serves. */
final class MapSort<K, V> implements Closeable {
  /** Hadoop's counters take a lock, so they are added to in batches. */
  private static final int RECORDS_PER_COUNT = 1024;

  /** For the estimate by which Hadoop chooses a disk: lengths, end markers and checksums. */
  private static final int OVERHEAD_PER_RECORD = 2;

  private static final int OVERHEAD_PER_PARTITION = 150;

  /** The shuffle service reads the files as a member of their group. */
  private static final FsPermission READABLE_BY_SHUFFLE = new FsPermission((short) 0640);

  private final JobConf job;
  private final MapTask map;
  private final TaskReporter reporter;
  private final int partitions;
  private final KeyFormat keys;
  private final RecordEncoder<K, V> encoder;
  private final @Nullable CompressionCodec codec;
  private final boolean shrinks;
  private final HadoopTask task;
  private final Collector collector;
  private int uncountedRecords;
  private long uncountedBytes;
  private long expectedFileBytes;

  MapSort(MapOutputCollector.Context context) throws IOException, ClassNotFoundException {
    job = context.getJobConf();
    map = context.getMapTask();
    reporter = context.getReporter();
    partitions = job.getNumReduceTasks();
    keys = KeyFormat.of(job);
    encoder = new RecordEncoder<>(job, keys.framing(), "map");
    codec =
        job.getCompressMapOutput()
            ? ReflectionUtils.newInstance(job.getMapOutputCompressorClass(DefaultCodec.class), job)
            : null;
    expectedFileBytes = (long) partitions * OVERHEAD_PER_PARTITION;
    task = new HadoopTask(context, keys.order());
    PartitionCombiner combiner = HadoopCombiner.of(context, keys.framing());
    shrinks = combiner != null || codec != null;
    collector = RadixProvider.open(task, combiner);
  }

  void collect(K key, V value, int partition) throws IOException {
    reporter.progress();
    encoder.encode(key, value);
    if (partition < 0 || partition >= partitions) {
      throw new IOException(
          "the partitioner sent the key %s to partition %d; they run from 0 to %d"
              .formatted(key, partition, partitions - 1));
    }
    encoder.addTo(collector, partition);
    uncountedBytes += encoder.serializedBytes();
    if (++uncountedRecords == RECORDS_PER_COUNT) {
      count();
    }
  }

  private void count() {
    reporter.getCounter(TaskCounter.MAP_OUTPUT_RECORDS).increment(uncountedRecords);
    reporter.getCounter(TaskCounter.MAP_OUTPUT_BYTES).increment(uncountedBytes);
    expectedFileBytes += uncountedBytes + (long) uncountedRecords * OVERHEAD_PER_RECORD;
    uncountedRecords = 0;
    uncountedBytes = 0;
  }

  void finish() throws IOException {
    count();
    FileSystem disk = FileSystem.getLocal(job).getRaw();
    MapOutputFile files = map.getMapOutputFile();
    // A combiner or codec may shrink the output so much that no disk need have room for all of it.
    Path data =
        files.getOutputFileForWrite(
            shrinks ? Math.min(expectedFileBytes, task.memoryBytes()) : expectedFileBytes);
    Path index =
        files.getOutputIndexFileForWrite(
            (long) partitions * MapTask.MAP_OUTPUT_INDEX_RECORD_LENGTH);
    try {
      write(disk, data).writeToFile(index, job);
      if (!READABLE_BY_SHUFFLE.equals(READABLE_BY_SHUFFLE.applyUMask(FsPermission.getUMask(job)))) {
        disk.setPermission(data, READABLE_BY_SHUFFLE);
        disk.setPermission(index, READABLE_BY_SHUFFLE);
      }
    } catch (IOException | RuntimeException | Error e) {
      disk.delete(data, false);
      disk.delete(index, false);
      throw e;
    }
    map.getSortPhase().complete();
  }

  private SpillRecord write(FileSystem disk, Path data) throws IOException {
    try (IFileWriter writer =
        new IFileWriter(
            disk.create(data, true, IFileWriter.BLOCK_BYTES),
            partitions,
            keys.framing(),
            codec,
            this::showProgress)) {
      collector.finish(writer);
      SpillRecord index = writer.finish();
      reporter.getCounter(TaskCounter.SPILLED_RECORDS).increment(writer.records());
      reporter.getCounter(TaskCounter.MAP_OUTPUT_MATERIALIZED_BYTES).increment(writer.fileBytes());
      return index;
    }
  }

  private void showProgress(long rawBytesWritten) {
    map.getSortPhase().set(Math.min(1f, (float) rawBytesWritten / expectedFileBytes));
    reporter.progress();
  }

  @Override
  public void close() throws IOException {
    try (task) {
      collector.close();
    }
  }
}
