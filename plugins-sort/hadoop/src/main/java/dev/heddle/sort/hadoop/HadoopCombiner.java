package dev.heddle.sort.hadoop;

import dev.heddle.sort.PartitionCombiner;
import dev.heddle.spi.sort.RecordReader;
import dev.heddle.spi.sort.RecordWriter;
import java.io.IOException;
import java.io.InterruptedIOException;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.Task.CombinerRunner;
import org.apache.hadoop.mapred.Task.TaskReporter;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.util.Progress;
import org.jspecify.annotations.Nullable;

/** Runs a job's combiner, of either API, as Hadoop does: a new instance for each partition. */
final class HadoopCombiner implements PartitionCombiner {
  private static final int RECORDS_PER_PROGRESS = 64;

  private final CombinerRunner<Object, Object> runner;
  private final TaskReporter reporter;
  private final Counters.Counter written;
  private final Framing framing;
  private final RecordEncoder<Object, Object> encoder;

  private HadoopCombiner(
      CombinerRunner<Object, Object> runner, MapOutputCollector.Context context, Framing framing)
      throws IOException {
    this.runner = runner;
    this.framing = framing;
    reporter = context.getReporter();
    written = reporter.getCounter(TaskCounter.COMBINE_OUTPUT_RECORDS);
    encoder = new RecordEncoder<>(context.getJobConf(), framing, "combiner");
  }

  static @Nullable PartitionCombiner of(MapOutputCollector.Context context, Framing framing)
      throws IOException, ClassNotFoundException {
    TaskReporter reporter = context.getReporter();
    CombinerRunner<Object, Object> runner =
        CombinerRunner.create(
            context.getJobConf(),
            context.getMapTask().getTaskID(),
            reporter.getCounter(TaskCounter.COMBINE_INPUT_RECORDS),
            reporter,
            null);
    return runner == null ? null : new HadoopCombiner(runner, context, framing);
  }

  @Override
  public void combine(RecordReader records, RecordWriter out) throws IOException {
    try {
      runner.combine(
          new Input(records),
          (key, value) -> {
            encoder.encode(key, value);
            encoder.writeTo(out);
            written.increment(1);
          });
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the combiner was interrupted");
    } catch (ClassNotFoundException e) {
      throw new IOException("the combiner needs a class that is missing: " + e.getMessage(), e);
    }
  }

  private final class Input implements RawKeyValueIterator {
    private final RecordReader records;
    private final DataInputBuffer key = new DataInputBuffer();
    private final DataInputBuffer value = new DataInputBuffer();
    private byte[] framedKey = new byte[256];
    private int count;

    Input(RecordReader records) {
      this.records = records;
    }

    @Override
    public boolean next() throws IOException {
      if (count++ % RECORDS_PER_PROGRESS == 0) {
        reporter.progress();
      }
      return records.next();
    }

    @Override
    public DataInputBuffer getKey() {
      int length = records.keyLength();
      if (framedKey.length < Framing.MAX_BYTES + length) {
        framedKey = new byte[Framing.MAX_BYTES + length];
      }
      int start = framing.put(framedKey, 0, length);
      System.arraycopy(records.key(), records.keyOffset(), framedKey, start, length);
      key.reset(framedKey, 0, start + length);
      return key;
    }

    @Override
    public DataInputBuffer getValue() {
      value.reset(records.value(), records.valueOffset(), records.valueLength());
      return value;
    }

    @Override
    public Progress getProgress() {
      return new Progress();
    }

    @Override
    public void close() {}
  }
}
