package dev.heddle.sort;

import java.nio.ByteBuffer;

/** Sorts keys as unsigned bytes, by radix alone. */
final class ByteKeySort extends KeySort {
  private static final int FIRST_WINDOW = 32;

  private final ByteBuffer arena;

  ByteKeySort(Index index, Budget budget) {
    super(index, budget);
    arena = index.arena;
  }

  @Override
  long firstEntry(int address, int keyAt, int keyLength) {
    return index.entry(address, Long.reverseBytes(arena.getLong(keyAt)), keyLength);
  }

  @Override
  int refill(int from, int to, int depth) {
    while (!fill(from, to, depth)) {
      if (!index.continues(index.get(from))) {
        return SORTED;
      }
      depth = skipShared(from, to, depth + index.width);
    }
    return depth;
  }

  /** Returns whether the entries now differ. */
  private boolean fill(int from, int to, int depth) {
    long ones = 0;
    long zeros = 0;
    for (int start = from; start < to; start += PREFETCH) {
      int end = Math.min(start + PREFETCH, to);
      index.prefetch(start, end, Header.SHORT_BYTES + depth);
      for (int i = start; i < end; i++) {
        int address = index.addresses[i - start];
        int word = Records.word(arena, address);
        int left = Records.keyLength(arena, address, word) - depth;
        long entry = firstEntry(address, address + Header.bytes(word) + depth, left);
        index.set(i, entry);
        ones |= entry;
        zeros |= ~entry;
      }
    }
    return !index.tie(ones & zeros, 0);
  }

  /**
   * Returns the depth at which some key differs from the first, or ends. It looks ahead in windows
   * that double, so that it never reads much more than it skips.
   */
  private int skipShared(int from, int to, int depth) {
    int first = index.address(index.get(from));
    int firstWord = Records.word(arena, first);
    int firstKey = first + Header.bytes(firstWord);
    int firstLength = Records.keyLength(arena, first, firstWord);
    for (long window = FIRST_WINDOW; ; window *= 2) {
      int shared = (int) Math.min(window, firstLength - depth);
      for (int i = from + 1; i < to && shared > 0; i++) {
        int address = index.address(index.get(i));
        int word = Records.word(arena, address);
        shared = Math.min(shared, Records.keyLength(arena, address, word) - depth);
        shared = sharedBytes(firstKey + depth, address + Header.bytes(word) + depth, shared);
      }
      depth += shared;
      if (shared < window) {
        return depth;
      }
    }
  }

  private int sharedBytes(int left, int right, int most) {
    for (int i = 0; i < most; i += Long.BYTES) {
      long difference = arena.getLong(left + i) ^ arena.getLong(right + i);
      if (difference != 0) {
        return Math.min(most, i + Long.numberOfTrailingZeros(difference) / Byte.SIZE);
      }
    }
    return most;
  }
}
