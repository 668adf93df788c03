package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

import java.util.Arrays;

/** A bit for each node, and above them a bit for each word that is not zero. */
final class NodeSet {
  private long[] bits = {};
  private long[] summary = {};
  private int size;

  int size() {
    return size;
  }

  /** The members among nodes {@code 64 * index} to {@code 64 * index + 63}. */
  long word(int index) {
    return index < bits.length ? bits[index] : 0;
  }

  boolean contains(int node) {
    return (word(node >> 6) & 1L << node) != 0;
  }

  void flip(int node) {
    int index = node >> 6;
    if (index >= bits.length) {
      bits = Arrays.copyOf(bits, Math.max(index + 1, 2 * bits.length));
      summary = Arrays.copyOf(summary, (bits.length >> 6) + 1);
    }
    long word = bits[index] ^ 1L << node;
    bits[index] = word;
    size += (int) (word >>> node & 1) * 2 - 1;
    summary[index >> 6] = (summary[index >> 6] & ~(1L << index)) | (word == 0 ? 0 : 1L << index);
  }

  /** The first member at or after a node, going round. */
  int next(int from, Steps steps) {
    int found = nextUpwards(from, steps);
    return found != NONE ? found : nextUpwards(0, steps);
  }

  private int nextUpwards(int from, Steps steps) {
    int index = from >> 6;
    long word = word(index) & -1L << from;
    steps.add(1);
    if (word != 0) {
      return (index << 6) + Long.numberOfTrailingZeros(word);
    }
    index++;
    long wanted = -1L << index;
    for (int group = index >> 6; group < summary.length; group++, wanted = -1L) {
      steps.add(1);
      long occupied = summary[group] & wanted;
      if (occupied != 0) {
        index = (group << 6) + Long.numberOfTrailingZeros(occupied);
        return (index << 6) + Long.numberOfTrailingZeros(bits[index]);
      }
    }
    return NONE;
  }
}
