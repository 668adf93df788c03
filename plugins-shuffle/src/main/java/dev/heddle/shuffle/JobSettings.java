package dev.heddle.shuffle;

import dev.heddle.shuffle.fetch.FetchSettings;
import dev.heddle.shuffle.format.Index;
import dev.heddle.shuffle.format.Values;
import dev.heddle.spi.InvalidSettingException;
import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.shuffle.ShuffleJob;

/** All that the pull shuffle reads of a job's settings. */
record JobSettings(FetchSettings fetch, int mergeWidth, boolean compress, boolean needsTls) {
  static JobSettings of(ShuffleJob job) {
    if (job.partitions() > Index.MAX_PARTITIONS) {
      throw new InvalidSettingException(
          "mapreduce.job.reduces", "the pull shuffle takes at most " + Index.MAX_PARTITIONS);
    }
    PluginSettings settings = job.settings();
    return new JobSettings(
        FetchSettings.read(settings),
        Values.integer(settings, "mapreduce.task.io.sort.factor", 64, 2, 100_000),
        Values.flag(settings, "mapreduce.map.output.compress"),
        Values.asksForTls(settings));
  }
}
