package dev.heddle.spi.shuffle;

import dev.heddle.spi.sort.PartitionedWriter;
import java.io.Closeable;
import java.io.IOException;

/** Stores or sends the output of one map. One thread calls it. */
public interface ShuffleWriter extends PartitionedWriter, Closeable {
  /**
   * Makes the output available to consumers, even after this container has ended.
   *
   * @return what consumers need to know of it; at most 64 KiB, and every reducer is sent it
   */
  byte[] commit() throws IOException;

  /** Frees its resources, and discards output that was not committed. */
  @Override
  void close() throws IOException;
}
