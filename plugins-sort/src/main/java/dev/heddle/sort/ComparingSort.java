package dev.heddle.sort;

import dev.heddle.spi.sort.KeyOrder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Sorts index entries with a comparator, which needs keys on the heap. It copies a block of keys
 * there, sorts them in the cache, and merges the blocks many at a time, so each key is copied only
 * a few times. An inconsistent comparator gives a wrong order, but loses nothing.
 */
final class ComparingSort {
  private static final int RUN_PREFETCH = 16;

  private final KeyOrder order;
  private final Index index;
  private final Budget budget;

  // One block: its keys end to end, where each starts, their entries, and their order.
  private final byte[] keys;
  private final int[] starts;
  private final long[] entries;
  private final int[] ranks;
  private final int[] spare;

  private int longestKey;

  ComparingSort(KeyOrder order, Index index, Budget budget) {
    this.order = order;
    this.index = index;
    this.budget = budget;
    int capacity = budget.blockBytes() / 16;
    keys = new byte[2 * budget.blockBytes()];
    starts = new int[capacity + 1];
    entries = new long[capacity];
    ranks = new int[capacity];
    spare = new int[capacity];
  }

  void sort(int from, int to) throws IOException {
    longestKey = 0;
    int end = sortBlock(from, to);
    if (end == to) {
      return;
    }
    List<Integer> bounds = new ArrayList<>(List.of(from, end));
    while (end < to) {
      Cursor.checkInterrupt();
      end = sortBlock(end, to);
      bounds.add(end);
    }
    int fanIn = budget.fanIn(longestKey);
    while (bounds.size() > 2) {
      List<Integer> merged = new ArrayList<>(List.of(from));
      for (int first = 0; first < bounds.size() - 1; first += fanIn) {
        int last = Math.min(first + fanIn, bounds.size() - 1);
        merge(bounds.subList(first, last + 1));
        merged.add(bounds.get(last));
      }
      bounds = merged;
    }
  }

  /** Sorts as many entries as fit a block, at least one, and returns where they end. */
  private int sortBlock(int from, int to) {
    ByteBuffer arena = index.arena;
    int most = Math.min(to - from, entries.length);
    int count = 0;
    for (; count < most; count++) {
      if (count % KeySort.PREFETCH == 0) {
        index.prefetch(from + count, from + Math.min(count + KeySort.PREFETCH, most), 0);
      }
      entries[count] = index.get(from + count);
      int address = index.address(entries[count]);
      int word = Records.word(arena, address);
      int length = Records.keyLength(arena, address, word);
      longestKey = Math.max(longestKey, length);
      if (length > keys.length - starts[count]) {
        break;
      }
      arena.get(address + Header.bytes(word), keys, starts[count], length);
      starts[count + 1] = starts[count] + length;
      ranks[count] = count;
    }
    sortRanks(0, count);
    for (int i = 0; i < count; i++) {
      index.set(from + i, entries[ranks[i]]);
    }
    return from + Math.max(count, 1);
  }

  private void sortRanks(int from, int to) {
    if (to - from < 2) {
      return;
    }
    int middle = (from + to) >>> 1;
    sortRanks(from, middle);
    sortRanks(middle, to);
    if (inOrder(ranks[middle - 1], ranks[middle])) {
      return;
    }
    System.arraycopy(ranks, from, spare, from, middle - from);
    for (int left = from, right = middle, out = from; left < middle; out++) {
      ranks[out] =
          right == to || inOrder(spare[left], ranks[right]) ? spare[left++] : ranks[right++];
    }
  }

  private boolean inOrder(int left, int right) {
    int leftLength = starts[left + 1] - starts[left];
    int rightLength = starts[right + 1] - starts[right];
    return order.compare(keys, starts[left], leftLength, keys, starts[right], rightLength) <= 0;
  }

  private void merge(List<Integer> bounds) throws IOException {
    Cursor.checkInterrupt();
    List<Run> runs = new ArrayList<>();
    for (int i = 1; i < bounds.size(); i++) {
      runs.add(new Run(bounds.get(i - 1), bounds.get(i)));
    }
    Merger merger = new Merger(runs, order);
    int count = 0;
    while (merger.next()) {
      index.set(index.scratch + count++, runs.get(merger.winner()).entry);
    }
    index.copy(index.scratch, bounds.get(0), count);
  }

  /** The keys of a sorted range. */
  private final class Run extends Cursor {
    private final int end;
    private int position;
    private int prefetchedTo;
    private long entry;

    Run(int from, int to) {
      position = from;
      prefetchedTo = from;
      end = to;
    }

    @Override
    public boolean next() {
      if (position == end) {
        return false;
      }
      if (position == prefetchedTo) {
        prefetchedTo = Math.min(position + RUN_PREFETCH, end);
        index.prefetch(position, prefetchedTo, 0);
      }
      entry = index.get(position++);
      load(index.arena, index.address(entry), false);
      return true;
    }
  }
}
