package dev.heddle.sort;

import dev.heddle.spi.sort.KeyOrder;
import java.io.IOException;

/**
 * Sorts an index in rounds. Each sorts by the few key bytes in the entries, and then fills the
 * entries that tie with the bytes that come next.
 */
abstract class KeySort {
  /** The range needs no more rounds. */
  static final int SORTED = -1;

  /** Enough reads to keep the memory system busy, and few enough to stay in its nearest cache. */
  static final int PREFETCH = 64;

  final Index index;
  private final EntrySort entries;

  KeySort(Index index, Budget budget) {
    this.index = index;
    this.entries = new EntrySort(index, budget);
  }

  @SuppressWarnings("ReferenceEquality") // As KeyOrder allows.
  static KeySort of(KeyOrder order, Index index, Budget budget) {
    return order == KeyOrder.BYTES
        ? new ByteKeySort(index, budget)
        : new OrderedKeySort(order, index, budget);
  }

  /** A record's entry for the first round. */
  abstract long firstEntry(int address, int keyAt, int keyLength);

  /**
   * Prepares another round for entries whose keys agree up to this depth.
   *
   * @return the depth from which the entries are now filled, or {@link #SORTED}
   */
  abstract int refill(int from, int to, int depth) throws IOException;

  /** Recurses into every tie but the largest, so the stack stays logarithmic for any keys. */
  final void sort(int from, int to, int depth) throws IOException {
    while (depth != SORTED) {
      entries.sort(from, to);
      int deeper = depth + index.width;
      int largestFrom = 0;
      int largestTo = 0;
      for (int start = from, end; start < to; start = end) {
        long entry = index.get(start);
        end = endOfTie(entry, start + 1, to);
        if (end - start < 2 || !index.continues(entry)) {
          continue;
        }
        if (end - start <= largestTo - largestFrom) {
          sort(start, end, refill(start, end, deeper));
          continue;
        }
        if (largestTo > 0) {
          sort(largestFrom, largestTo, refill(largestFrom, largestTo, deeper));
        }
        largestFrom = start;
        largestTo = end;
      }
      from = largestFrom;
      to = largestTo;
      depth = to > 0 ? refill(from, to, deeper) : SORTED;
    }
  }

  private int endOfTie(long entry, int from, int to) {
    int end = from;
    while (end < to && index.tie(entry, index.get(end))) {
      end++;
    }
    return end;
  }
}
