package dev.heddle.shuffle.hadoop;

import dev.heddle.shuffle.fetch.Body;
import dev.heddle.shuffle.fetch.Fault;
import dev.heddle.shuffle.fetch.FetchException;
import dev.heddle.shuffle.fetch.Sink;
import dev.heddle.shuffle.format.Segment;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin.Context;
import org.apache.hadoop.mapreduce.CryptoUtils;
import org.apache.hadoop.mapreduce.task.reduce.MapHost;
import org.apache.hadoop.mapreduce.task.reduce.MapOutput;
import org.apache.hadoop.mapreduce.task.reduce.MergeManagerImpl;
import org.apache.hadoop.mapreduce.task.reduce.ShuffleClientMetrics;
import org.jspecify.annotations.Nullable;

/** Hands fetched IFile segments to Hadoop's merger, which checks their checksums. */
final class MergingSink<K, V> implements Sink<MapAttempt> {
  private static final int PAUSE_FOR_MEMORY_MILLIS = 10;

  record Loss(MapAttempt attempt, String cause) {}

  final Queue<Loss> losses = new ConcurrentLinkedQueue<>();

  private final Context<K, V> task;
  private final MergeManagerImpl<K, V> merger;
  private final ShuffleClientMetrics metrics;
  private final AtomicInteger downloads = new AtomicInteger();
  private volatile @Nullable Throwable mergeFailure;

  MergingSink(Context<K, V> task) {
    this.task = task;
    metrics = ShuffleClientMetrics.create(task.getReduceId(), task.getJobConf());
    merger =
        new MergeManagerImpl<>(
            task.getReduceId(),
            task.getJobConf(),
            task.getLocalFS(),
            task.getLocalDirAllocator(),
            task.getReporter(),
            task.getCodec(),
            task.getCombinerClass(),
            task.getCombineCollector(),
            task.getSpilledRecordsCounter(),
            task.getReduceCombineInputCounter(),
            task.getMergedMapOutputsCounter(),
            failure -> mergeFailure = failure,
            task.getMergePhase(),
            task.getMapOutputFile());
  }

  @Override
  public Delivery receive(MapAttempt attempt, Segment segment, Body body)
      throws IOException, InterruptedException {
    JobConf conf = task.getJobConf();
    long stored = segment.stored() - CryptoUtils.cryptoPadding(conf);
    long raw = segment.raw() - CryptoUtils.cryptoPadding(conf);
    if (segment.encoding() != Segment.IFILE || stored < 0 || raw < 0) {
      throw FetchException.badOutput("it is not the output of one of Hadoop's maps");
    }
    MapOutput<K, V> output = reserve(attempt, raw);
    BodyStream stream = new BodyStream(body);
    try {
      output.shuffle(
          new MapHost(attempt.host(), ""),
          CryptoUtils.wrapIfNecessary(conf, stream, segment.stored()),
          stored,
          raw,
          metrics,
          task.getReporter());
    } catch (IOException | RuntimeException | InternalError e) {
      // Codecs throw all three at bad bytes, and may hide the connection's own exception.
      output.abort();
      throw stream.failure != null
          ? stream.failure
          : FetchException.badOutput("it is corrupt: " + e);
    }
    return new Delivery() {
      @Override
      public void keep() throws IOException {
        output.commit();
        metrics.successFetch();
        task.getShuffledMapsCounter().increment(1);
        task.getReduceShuffleBytes().increment(stored);
      }

      @Override
      public void discard() {
        output.abort();
      }
    };
  }

  @Override
  public void failed() {
    metrics.failedFetch();
    task.getFailedShuffleCounter().increment(1);
  }

  @Override
  public void lost(MapAttempt attempt, String cause, Fault fault) throws IOException {
    if (fault == Fault.INCOMPATIBLE) {
      throw new IOException(
          cause
              + "; set yarn.nodemanager.aux-services.mapreduce_shuffle.class to "
              + HeddleShuffleHandler.class.getName()
              + " on every node, or run the job without Heddle's consumer");
    }
    losses.add(new Loss(attempt, cause));
  }

  void requireHealthy() throws IOException {
    if (mergeFailure != null) {
      throw new IOException("cannot merge map output", mergeFailure);
    }
  }

  RawKeyValueIterator merged() throws IOException {
    RawKeyValueIterator records;
    try {
      records = merger.close();
    } catch (Throwable e) {
      throw new IOException("cannot merge map output", e);
    }
    requireHealthy();
    return records;
  }

  /** Waits while memory is full. Another fetcher may have yet to start the merge that frees it. */
  private MapOutput<K, V> reserve(MapAttempt attempt, long bytes)
      throws IOException, InterruptedException {
    int download = downloads.incrementAndGet();
    MapOutput<K, V> output;
    while ((output = merger.reserve(attempt.id(), bytes, download)) == null) {
      Thread.sleep(PAUSE_FOR_MEMORY_MILLIS);
      merger.waitForResource();
    }
    return output;
  }

  private static final class BodyStream extends InputStream {
    private final Body body;
    private @Nullable IOException failure;

    BodyStream(Body body) {
      this.body = body;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      if (length == 0 || body.remaining() == 0) {
        return length == 0 ? 0 : -1;
      }
      ByteBuffer buffer = ByteBuffer.wrap(into, offset, length);
      try {
        body.read(buffer);
      } catch (IOException e) {
        failure = e;
        throw e;
      }
      return buffer.position() - offset;
    }
  }
}
