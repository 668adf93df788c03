package dev.heddle.mapreduce.job;

import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.shuffle.ShuffleJob;
import java.util.HexFormat;

/** A job, as its shuffle sees it. */
public record JobView(JobSpec job, PluginSettings settings, int maps) implements ShuffleJob {
  @Override
  public String applicationId() {
    return job.applicationId();
  }

  @Override
  public byte[] secret() {
    return HexFormat.of().parseHex(job.secret());
  }

  @Override
  public int partitions() {
    return job.work().reducers();
  }
}
