package dev.heddle.spi.sort;

import java.io.IOException;

/** Takes a map's whole output: each partition in turn, its records in key order. */
public interface PartitionedWriter extends RecordWriter {
  /** Starts a partition with a higher number than the last. One that is skipped is empty. */
  void startPartition(int partition) throws IOException;
}
