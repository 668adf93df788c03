package dev.heddle.mapreduce.programs;

import dev.heddle.mapreduce.fs.JobFiles;
import dev.heddle.mapreduce.job.Work;

/** What a program knows of the task that it runs in. Any thread may call it. */
public interface Task {
  String INPUT_RECORDS = "MAP_INPUT_RECORDS";

  Work work();

  JobFiles files();

  boolean isMap();

  /** From 0, among the maps or among the reducers. */
  int index();

  /** Unique among the attempts at this task. */
  int attempt();

  /** Too slow to call for each record. */
  void count(String counter, long amount);

  /** Says that so many more bytes of the split are done; with 0, only that the task is alive. */
  void advance(long bytes);
}
