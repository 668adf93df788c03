package dev.heddle.sort.hadoop;

import java.io.IOException;
import java.util.Objects;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapreduce.CryptoUtils;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.util.QuickSort;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Heddle's sorter, for {@code mapreduce.job.map.output.collector.class}. */
public final class HeddleCollector<K, V> implements MapOutputCollector<K, V> {
  private static final Logger LOG = LoggerFactory.getLogger(HeddleCollector.class);

  // One of these does the work.
  private @Nullable MapSort<K, V> sort;
  private @Nullable MapOutputCollector<K, V> stock;

  @Override
  public synchronized void init(Context context) throws IOException, ClassNotFoundException {
    JobConf job = context.getJobConf();
    if (CryptoUtils.isEncryptedSpillEnabled(job)) {
      LOG.warn(
          "Heddle's collector cannot encrypt, as {} asks, so Hadoop's own sorts this map",
          MRJobConfig.MR_ENCRYPTED_INTERMEDIATE_DATA);
      stock = new MapTask.MapOutputBuffer<>();
      stock.init(context);
      return;
    }
    String sorter = job.getTrimmed(MRJobConfig.MAP_SORT_CLASS, QuickSort.class.getName());
    if (!sorter.equals(QuickSort.class.getName())) {
      LOG.warn("{} is ignored: Heddle's collector has its own sort", MRJobConfig.MAP_SORT_CLASS);
    }
    warnOfTightContainer(job);
    sort = new MapSort<>(context);
  }

  /** A job that was sized for Hadoop's collector expects the buffer to be part of its heap. */
  private static void warnOfTightContainer(JobConf job) {
    long heapMb = Runtime.getRuntime().maxMemory() >> 20;
    int bufferMb = job.getInt(MRJobConfig.IO_SORT_MB, MRJobConfig.DEFAULT_IO_SORT_MB);
    int containerMb = job.getInt(MRJobConfig.MAP_MEMORY_MB, -1);
    if (containerMb > 0 && heapMb + bufferMb > containerMb) {
      LOG.warn(
          "A heap of {} MB and a sort buffer of {} MB off it may outgrow {} MB; lower -Xmx",
          heapMb,
          bufferMb,
          containerMb);
    }
  }

  /** Synchronized, because {@code MultithreadedMapRunner} calls it from many threads. */
  @Override
  public synchronized void collect(K key, V value, int partition)
      throws IOException, InterruptedException {
    if (sort != null) {
      sort.collect(key, value, partition);
    } else {
      Objects.requireNonNull(stock, "the collector is not open").collect(key, value, partition);
    }
  }

  /** Hadoop calls this again after a failure, and then may never call {@link #close}. */
  @Override
  public synchronized void flush()
      throws IOException, InterruptedException, ClassNotFoundException {
    if (stock != null) {
      stock.flush();
    } else if (sort != null) {
      try (MapSort<K, V> ending = sort) {
        sort = null;
        ending.finish();
      }
    }
  }

  @Override
  public synchronized void close() throws IOException, InterruptedException {
    if (stock != null) {
      stock.close();
    } else if (sort != null) {
      sort.close();
      sort = null;
    }
  }
}
