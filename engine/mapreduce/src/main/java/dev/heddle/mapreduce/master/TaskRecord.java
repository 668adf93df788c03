package dev.heddle.mapreduce.master;

import dev.heddle.mapreduce.io.Split;
import dev.heddle.mapreduce.job.Counters;
import dev.heddle.mapreduce.link.Message;
import org.jspecify.annotations.Nullable;

/** What the master knows of one map or reducer. */
final class TaskRecord {
  enum State {
    WAITING,
    RUNNING,
    DONE
  }

  final boolean isMap;
  final int index;

  /** Empty for a reducer. */
  final Split split;

  State state = State.WAITING;

  /** The number of its latest attempt. */
  int attempt;

  int failures;

  /** How often a map's output has been lost. */
  int losses;

  /** Whether a running reducer has every map's output. */
  boolean gathered;

  float progress;

  /** Those of its latest success, so that a task which ran twice counts once. */
  @Nullable Counters counters;

  Message.@Nullable Offer output;

  TaskRecord(boolean isMap, int index, Split split, int attempt) {
    this.isMap = isMap;
    this.index = index;
    this.split = split;
    this.attempt = attempt;
  }

  @Override
  public String toString() {
    return (isMap ? "map " : "reducer ") + index;
  }
}
