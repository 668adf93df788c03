package dev.heddle.shuffle.hadoop;

import dev.heddle.shuffle.fetch.Fetch;
import dev.heddle.shuffle.fetch.FetchSettings;
import dev.heddle.shuffle.fetch.Partition;
import dev.heddle.shuffle.format.Values;
import dev.heddle.spi.PluginSettings;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapred.TaskStatus;
import org.apache.hadoop.mapreduce.task.reduce.Shuffle;
import org.jspecify.annotations.Nullable;

/**
 * Heddle's fetchers in a stock reducer, as {@code
 * mapreduce.job.reduce.shuffle.consumer.plugin.class}. Hadoop's own classes still merge, so codecs,
 * combiners and encrypted spills work as ever.
 */
public final class HeddleShuffleConsumer<K, V> implements ShuffleConsumerPlugin<K, V> {
  private @Nullable Context<K, V> context;

  @Override
  public void init(Context<K, V> context) {
    this.context = context;
  }

  @Override
  public RawKeyValueIterator run() throws IOException, InterruptedException {
    Context<K, V> task = Objects.requireNonNull(context);
    if (task.getLocalMapFiles() != null) {
      // A local or uber job has no service to fetch from.
      Shuffle<K, V> local = new Shuffle<>();
      local.init(task);
      return local.run();
    }
    MergingSink<K, V> sink = new MergingSink<>(task);
    try (Fetch<MapAttempt> fetch =
        new Fetch<>(partition(task), settings(task.getJobConf()), sink)) {
      new MapWatcher(task, fetch, sink).runUntilFetched();
    }
    task.getCopyPhase().complete();
    task.getStatus().setPhase(TaskStatus.Phase.SORT);
    task.getReduceTask().statusUpdate(task.getUmbilical());
    return sink.merged();
  }

  @Override
  public void close() {}

  private static Partition partition(Context<?, ?> task) {
    return new Partition(
        task.getReduceId().getJobID().toString().replaceFirst("^job_", "application_"),
        task.getReduceTask().getShuffleSecret().getEncoded(),
        task.getJobConf().getNumMapTasks(),
        task.getReduceId().getTaskID().getId());
  }

  private static FetchSettings settings(JobConf conf) {
    PluginSettings settings = key -> Optional.ofNullable(conf.getTrimmed(key));
    Values.refuseTls(settings);
    FetchSettings read = FetchSettings.read(settings);
    return conf.getBoolean("mapreduce.reduce.shuffle.fetch.retry.enabled", true)
        ? read
        : new FetchSettings(read.fetchers(), read.connectMillis(), read.readMillis(), 0);
  }
}
