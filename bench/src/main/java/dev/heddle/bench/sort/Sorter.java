package dev.heddle.bench.sort;

import dev.heddle.sort.hadoop.HeddleCollector;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.MapTask;

/** The two sides. Both take Hadoop's objects and write Hadoop's files. */
public enum Sorter {
  HEDDLE,
  HADOOP;

  MapOutputCollector<Text, Writable> create() {
    return this == HEDDLE ? new HeddleCollector<>() : new MapTask.MapOutputBuffer<>();
  }
}
