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

  private final int base;
  private final int firstRecord;
  private final int lastRecordByte;
  private final long offsetMask;

  @SuppressWarnings("UnusedVariable") // Keeps the compiler from dropping the reads.
  private int prefetched;

  Index(Batch batch) {
    arena = batch.arena;
    base = batch.indexAddress();
    scratch = batch.records();
    firstRecord = batch.firstAddress();
    lastRecordByte = firstRecord + batch.recordBytes() - 1;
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
   * Reads one byte, this far into each record. Nothing waits for these reads, so their cache misses
   * overlap, where those of the real work would come one after another.
   */
  void prefetch(int from, int to, int distance) {
    int sum = 0;
    for (int i = from; i < to; i++) {
      int address = address(get(i));
      sum += arena.get(address + Math.min(distance, lastRecordByte - address));
    }
    prefetched += sum;
  }
}
