package dev.heddle.shuffle.hadoop;

import org.apache.hadoop.mapred.TaskAttemptID;

/** A finished attempt at one of Hadoop's maps, and the service that has its output. */
record MapAttempt(TaskAttemptID id, String host, int port) {
  int map() {
    return id.getTaskID().getId();
  }
}
