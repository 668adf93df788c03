package dev.heddle.mapreduce.worker;

import dev.heddle.mapreduce.fs.JobFiles;
import dev.heddle.mapreduce.job.JobPlugins;
import dev.heddle.mapreduce.job.JobSpec;
import dev.heddle.mapreduce.job.TrackedSettings;
import dev.heddle.spi.shuffle.ShuffleProvider;
import dev.heddle.spi.sort.CollectorProvider;
import org.jspecify.annotations.Nullable;

/** What the tasks of one worker share. The plugins are loaded by the first task that needs them. */
final class Toolkit {
  final JobSpec job;
  final TrackedSettings settings;
  final JobFiles files;

  private final JobPlugins plugins;
  private @Nullable CollectorProvider collector;
  private @Nullable ShuffleProvider shuffle;

  Toolkit(JobSpec job, JobPlugins plugins) {
    this.job = job;
    this.plugins = plugins;
    settings = new TrackedSettings(job.settings());
    files = new JobFiles(job.settings());
  }

  CollectorProvider collector() {
    if (collector == null) {
      collector = plugins.collector(job.collector());
    }
    return collector;
  }

  ShuffleProvider shuffle() {
    if (shuffle == null) {
      shuffle = plugins.shuffle(job.shuffle());
    }
    return shuffle;
  }
}
