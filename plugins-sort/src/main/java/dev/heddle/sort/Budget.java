package dev.heddle.sort;

import java.io.IOException;

/**
 * How a collector divides its memory.
 *
 * @param arenaBytes off the heap, for records and their index
 * @param blockBytes the size of a buffer on the heap, of which there are at most 64
 */
record Budget(int arenaBytes, int blockBytes) {
  /** Leaves some blocks for writing and sorting. */
  static final int MAX_FAN_IN = 56;

  private static final int BLOCKS = 64;
  private static final int MIN_BYTES = 64 << 10;
  private static final int MAX_BLOCK_BYTES = 64 << 10;
  private static final int MAX_ARENA_BYTES = 2047 << 20;

  static Budget of(long bytes, int partitions) throws IOException {
    // Two batches each count the records of every partition.
    long counts = 2L * Integer.BYTES * partitions;
    long least = Math.max(MIN_BYTES, 2 * counts);
    if (bytes < least) {
      throw new IOException(
          "a sort buffer of %d bytes is too small for %d partitions, which need %d; raise %s"
              .formatted(bytes, partitions, least, "mapreduce.task.io.sort.mb"));
    }
    int block = (int) Math.min(bytes / 8 / BLOCKS, MAX_BLOCK_BYTES);
    long arena = Math.min(bytes - (long) block * BLOCKS - counts, MAX_ARENA_BYTES);
    return new Budget((int) arena & -Long.BYTES, block);
  }

  /** How many cursors may be open together, when each may have to hold this much. */
  int fanIn(int largestBytes) {
    return Math.max(2, MAX_FAN_IN * blockBytes / Math.max(blockBytes, largestBytes));
  }
}
