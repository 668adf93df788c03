package dev.heddle.sort;

import java.nio.ByteBuffer;

/**
 * A batch's index, in its arena. Entries sort as unsigned numbers:
 *
 * <pre>
 * | a few bytes of the key | zeros | how many of those the key has (3 bits) | record's offset |
 * </pre>
 *
 * The offset is as narrow as the batch allows, which leaves three to five bytes for the key.
 */
final class Index {
  private static final int LENGTH_BITS = 3;
  private static final int MIN_OFFSET_BITS = 16;

  final ByteBuffer arena;
  final int offsetBits;

  /** The number of a key's bytes that an entry holds. */
  final int width;

  /** The position of the first entry of the scratch space. */
  final int scratch;

  /** Of the records that were last prefetched. */
  final int[] addresses = new int[KeySort.PREFETCH];

  private final int base;
  private final int firstRecord;
  private final long offsetMask;

  @SuppressWarnings("UnusedVariable") // Keeps the compiler from dropping the reads.
  private int prefetched;

  Index(Batch batch) {
    arena = batch.arena;
    base = batch.indexAddress();
    scratch = batch.records();
    firstRecord = batch.firstAddress();
    offsetBits =
        Math.max(MIN_OFFSET_BITS, Integer.SIZE - Integer.numberOfLeadingZeros(batch.recordBytes()));
    offsetMask = (1L << offsetBits) - 1;
    width = (Long.SIZE - LENGTH_BITS - offsetBits) / Byte.SIZE;
  }

  long get(int position) {
    return arena.getLong(base + position * Long.BYTES);
  }

  void set(int position, long entry) {
    arena.putLong(base + position * Long.BYTES, entry);
  }

  void copy(int from, int to, int entries) {
    arena.put(base + to * Long.BYTES, arena, base + from * Long.BYTES, entries * Long.BYTES);
  }

  /**
   * @param keyBytes the next bytes of the key, big-endian, with anything after its end
   * @param left how many bytes the key has from there on
   */
  long entry(int address, long keyBytes, int left) {
    long held = keyBytes & ~(-1L >>> (Byte.SIZE * Math.min(left, width)));
    return held | ((long) Math.min(left, width + 1) << offsetBits) | (address - firstRecord);
  }

  int address(long entry) {
    return firstRecord + (int) (entry & offsetMask);
  }

  /** Whether the key goes on after the bytes that the entry holds. */
  boolean continues(long entry) {
    return ((entry >>> offsetBits) & ((1 << LENGTH_BITS) - 1)) > width;
  }

  boolean tie(long left, long right) {
    return (left ^ right) >>> offsetBits == 0;
  }

  /**
   * Reads one byte, this far into each record, and notes the records' {@link #addresses}. Nothing
   * waits for these reads, so their cache misses overlap, where those of the real work would come
   * one after another. The fewer instructions lie between them, the more overlap.
   */
  void prefetch(int from, int to, int distance) {
    int count = locate(from, to);
    int sum = 0;
    for (int i = 0; i < count; i++) {
      sum += arena.get(addresses[i] + distance);
    }
    prefetched += sum;
  }

  /** As {@link #prefetch}, for all of each record up to this distance, which is under 129. */
  void prefetchUpTo(int from, int to, int distance) {
    int count = locate(from, to);
    int sum = 0;
    for (int i = 0; i < count; i++) {
      int address = addresses[i];
      sum += arena.get(address) + arena.get(address + distance / 2) + arena.get(address + distance);
    }
    prefetched += sum;
  }

  private int locate(int from, int to) {
    for (int i = from; i < to; i++) {
      addresses[i - from] = address(get(i));
    }
    return to - from;
  }
}
