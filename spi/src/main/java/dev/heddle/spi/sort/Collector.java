package dev.heddle.spi.sort;

import java.io.Closeable;
import java.io.IOException;

/** Sorts the output of one map. One thread calls it. Equal keys may come out in any order. */
public interface Collector extends Closeable {
  /** Copies a record in. */
  void collect(
      int partition,
      byte[] key,
      int keyOffset,
      int keyLength,
      byte[] value,
      int valueOffset,
      int valueLength)
      throws IOException;

  /** Writes all that was collected, on the calling thread. It is called at most once. */
  void finish(PartitionedWriter out) throws IOException;

  /** Frees memory, threads and spill files, whether or not it finished. */
  @Override
  void close() throws IOException;
}
