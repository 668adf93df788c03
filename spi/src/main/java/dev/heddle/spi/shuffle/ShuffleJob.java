package dev.heddle.spi.shuffle;

import dev.heddle.spi.PluginSettings;

/** What all parts of a shuffle know of their job. */
public interface ShuffleJob {
  String applicationId();

  /** Random bytes known only to this job and its nodes' services, the same in every attempt. */
  byte[] secret();

  PluginSettings settings();

  int maps();

  /** The number of reducers, at least 1. */
  int partitions();
}
