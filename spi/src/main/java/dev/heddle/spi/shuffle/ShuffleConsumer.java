package dev.heddle.spi.shuffle;

import dev.heddle.spi.sort.RecordReader;
import java.io.Closeable;
import java.io.IOException;

/** Gathers and merges one partition, for one reducer. */
public interface ShuffleConsumer extends Closeable {
  /**
   * Offers a map's output. It must not block, and it comes on another thread than {@link #merged},
   * before or during that call. A later attempt at a map replaces one that is not yet fetched.
   * Exactly one attempt at each map must be used.
   */
  void offer(MapOutput output);

  /**
   * Waits until it has the output of every map, and returns their records in key order. It is
   * called at most once, and it must heed an interrupt.
   */
  RecordReader merged() throws IOException, InterruptedException;

  /** Frees memory, threads, connections and files, whether or not it finished. */
  @Override
  void close() throws IOException;
}
