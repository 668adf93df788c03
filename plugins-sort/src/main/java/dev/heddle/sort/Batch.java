package dev.heddle.sort;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Records that are sorted together. A batch grows from one end of the arena, so that another can
 * grow from the other end while it is spilled. The index is built only when it is sorted.
 *
 * <pre>
 * upward:    | records -> | index | scratch |                                  |
 * downward:  |                                  | index | scratch | <- records |
 * </pre>
 *
 * The index has a long for each record, and the scratch one for each of the largest partition's.
 */
final class Batch {
  static final int FULL = -1;

  final ByteBuffer arena;
  private final int arenaBytes;
  private final boolean upward;
  private final int[] counts;
  private int recordBytes;
  private int records;
  private int largestPartition;

  Batch(ByteBuffer arena, int arenaBytes, boolean upward, int partitions) {
    this.arena = arena;
    this.arenaBytes = arenaBytes;
    this.upward = upward;
    this.counts = new int[partitions];
  }

  /** The footprint of a batch of this one record, at most. */
  static long footprintOf(int keyLength, int valueLength) {
    return footprint((long) Header.LONG_BYTES + keyLength + valueLength, 1, 1);
  }

  private static long footprint(long recordBytes, long records, long largestPartition) {
    // One more long lets the index be aligned.
    return recordBytes + Long.BYTES * (records + largestPartition + 1);
  }

  int footprint() {
    return (int) footprint(recordBytes, records, largestPartition);
  }

  /** Returns the record's address, or {@link #FULL} if the footprint could pass the limit. */
  int add(
      int limit,
      int partition,
      byte[] key,
      int keyOffset,
      int keyLength,
      byte[] value,
      int valueOffset,
      int valueLength) {
    long length =
        (long) Header.bytes(Header.word(partition, keyLength, valueLength))
            + keyLength
            + valueLength;
    if (footprint(recordBytes + length, records + 1L, largestPartition + 1L) > limit) {
      return FULL;
    }
    int address = upward ? recordBytes : arenaBytes - recordBytes - (int) length;
    Records.put(
        arena, address, partition, key, keyOffset, keyLength, value, valueOffset, valueLength);
    recordBytes += (int) length;
    records++;
    largestPartition = Math.max(largestPartition, ++counts[partition]);
    return address;
  }

  /** Drops a record. Its bytes stay in use until the batch is cleared. */
  void remove(int address, int partition) {
    Records.markDead(arena, address);
    counts[partition]--;
    records--;
  }

  void clear() {
    Arrays.fill(counts, 0);
    recordBytes = 0;
    records = 0;
    largestPartition = 0;
  }

  boolean isEmpty() {
    return records == 0;
  }

  int records() {
    return records;
  }

  int recordBytes() {
    return recordBytes;
  }

  int firstAddress() {
    return upward ? 0 : arenaBytes - recordBytes;
  }

  int indexAddress() {
    return upward
        ? (recordBytes + Long.BYTES - 1) & -Long.BYTES
        : (firstAddress() & -Long.BYTES) - Long.BYTES * (records + largestPartition);
  }

  /** The number of records in each partition, for a sort to use up. */
  int[] counts() {
    return counts;
  }
}
