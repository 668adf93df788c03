package dev.heddle.spi.sort;

import dev.heddle.spi.PluginSettings;
import java.nio.file.Path;

/** What a task gives the plugins that work for it. Any thread may call it. */
public interface TaskContext {
  /** The job's settings. */
  PluginSettings settings();

  /** The number of reducers, at least 1. */
  int partitions();

  KeyOrder keyOrder();

  /** What the plugin may use, on the heap and off it together, apart from a single large record. */
  long memoryBytes();

  /** An existing folder on a local disk, which is removed when the task ends. */
  Path scratchFolder();

  /** Adds to one of the job's counters. It is too slow to call for each record. */
  void count(String counter, long amount);
}
