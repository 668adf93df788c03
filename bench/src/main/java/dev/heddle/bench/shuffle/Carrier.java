package dev.heddle.bench.shuffle;

import dev.heddle.bench.shuffle.Load.Digest;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A server with a load on disk, and a client for it. */
interface Carrier extends AutoCloseable {
  /**
   * Brings all of a partition into memory, or throws.
   *
   * @param digest if there is one, every record is added to it
   */
  void fetch(int partition, @Nullable Digest digest) throws IOException, InterruptedException;

  @Override
  void close() throws IOException;
}
