package dev.heddle.sort;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Radix-sorts index entries by the key bytes in them, highest digit first. It reads no record. */
final class EntrySort {
  private static final int INSERTION_LIMIT = 24;
  private static final int MAX_DIGIT_BITS = 11;

  private final Index index;
  private final int maxDigitBits;
  private final List<int[]> bucketsByLevel = new ArrayList<>();

  EntrySort(Index index, Budget budget) {
    this.index = index;
    maxDigitBits = Math.min(MAX_DIGIT_BITS, log2(budget.blockBytes() / Integer.BYTES));
  }

  void sort(int from, int to) {
    if (to - from <= INSERTION_LIMIT) {
      insert(from, to);
    } else {
      split(from, to, 0);
    }
  }

  private void split(int from, int to, int level) {
    // The digit starts at the highest bit that varies, so shared bits cost no pass.
    int varying = Long.SIZE - Long.numberOfLeadingZeros(differences(from, to));
    if (varying <= index.offsetBits) {
      return;
    }
    int bits = Math.min(Math.min(maxDigitBits, log2(to - from) + 1), varying - index.offsetBits);
    int shift = varying - bits;
    int buckets = 1 << bits;
    if (level == bucketsByLevel.size()) {
      bucketsByLevel.add(new int[1 << maxDigitBits]);
    }
    int[] ends = bucketsByLevel.get(level);
    count(from, to, shift, buckets, ends);
    scatter(from, to, shift, buckets, ends);
    index.copy(index.scratch, from, to - from);

    // Neighbouring small buckets share one insertion sort.
    int unsorted = from;
    int start = from;
    for (int bucket = 0; bucket < buckets; bucket++) {
      int end = from + ends[bucket];
      if (end - start > INSERTION_LIMIT) {
        insert(unsorted, start);
        split(start, end, level + 1);
        unsorted = end;
      }
      start = end;
    }
    insert(unsorted, to);
  }

  private long differences(int from, int to) {
    long first = index.get(from);
    long differences = 0;
    for (int i = from + 1; i < to; i++) {
      differences |= first ^ index.get(i);
    }
    return differences;
  }

  /** Leaves the start of each bucket. */
  private void count(int from, int to, int shift, int buckets, int[] starts) {
    Arrays.fill(starts, 0, buckets, 0);
    for (int i = from; i < to; i++) {
      starts[(int) (index.get(i) >>> shift) & (buckets - 1)]++;
    }
    countsToStarts(starts, buckets);
  }

  static void countsToStarts(int[] counts, int buckets) {
    int start = 0;
    for (int bucket = 0; bucket < buckets; bucket++) {
      int count = counts[bucket];
      counts[bucket] = start;
      start += count;
    }
  }

  /** Leaves the end of each bucket. */
  private void scatter(int from, int to, int shift, int buckets, int[] next) {
    for (int i = from; i < to; i++) {
      long entry = index.get(i);
      index.set(index.scratch + next[(int) (entry >>> shift) & (buckets - 1)]++, entry);
    }
  }

  private void insert(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      long entry = index.get(i);
      int hole = i;
      for (; hole > from; hole--) {
        long before = index.get(hole - 1);
        if (before + Long.MIN_VALUE <= entry + Long.MIN_VALUE) {
          break;
        }
        index.set(hole, before);
      }
      index.set(hole, entry);
    }
  }

  private static int log2(int number) {
    return Integer.SIZE - 1 - Integer.numberOfLeadingZeros(number);
  }
}
