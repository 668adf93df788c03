package dev.heddle.core;

import java.util.Arrays;
import org.agrona.collections.IntArrayList;

/**
 * Each node's containers, in a chain of blocks of 32. A block starts with a byte of each
 * container's hash, so one cache line and no loop say which row is worth a look.
 *
 * <pre>
 *   0  four words of tags: that of slot {@code s} is byte {@code s / 4} of word {@code s % 4}
 *  32  the slots in use: bit {@code s % 4} of byte {@code s / 4}
 *  40  the node's next block
 *  44  each slot's container
 * </pre>
 */
final class Residents extends RowTable {
  private static final int ROW_BYTES = 192;
  private static final int SLOT_BITS = 5;
  private static final int USED = 32;
  private static final int NEXT = 40;
  private static final int CONTAINERS = 44;
  private static final long ALL_SLOTS = 0x0f0f0f0f0f0f0f0fL;
  private static final long LOW_BITS = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;

  private final ContainerTable containers;
  private final Steps steps;
  private int[] firstBlocks = {};

  Residents(ContainerTable containers, Steps steps) {
    super(ROW_BYTES, Integer.MAX_VALUE / ROW_BYTES - 1);
    this.containers = containers;
    this.steps = steps;
  }

  void open(int node) {
    if (node >= firstBlocks.length) {
      firstBlocks = Arrays.copyOf(firstBlocks, 2 * node + 1);
    }
    firstBlocks[node] = newBlock();
  }

  /** The node has no containers left. */
  void close(int node) {
    for (int block = firstBlocks[node], next; block != NONE; block = next) {
      next = getInt(block, NEXT);
      free(block);
    }
  }

  int[] on(int node) {
    IntArrayList found = new IntArrayList(1 << SLOT_BITS, NONE);
    for (int block = firstBlocks[node]; block != NONE; block = getInt(block, NEXT)) {
      for (long used = getLong(block, USED); used != 0; used &= used - 1) {
        found.addInt(containerAt(block, Long.numberOfTrailingZeros(used)));
      }
    }
    return found.toIntArray();
  }

  void add(int node, int application, long key, int container) {
    int block = firstBlocks[node];
    while (getLong(block, USED) == ALL_SLOTS) {
      if (getInt(block, NEXT) == NONE) {
        int added = newBlock();
        putInt(block, NEXT, added);
      }
      block = getInt(block, NEXT);
    }
    long used = getLong(block, USED);
    int bit = Long.numberOfTrailingZeros(~used & ALL_SLOTS);
    int word = (bit & 3) * Long.BYTES;
    int shift = bit & -Byte.SIZE;
    long tags = (getLong(block, word) & ~(0xffL << shift)) | tag(application, key) << shift;
    putLong(block, word, tags);
    putLong(block, USED, used | 1L << bit);
    putInt(block, CONTAINERS + slotOf(bit) * Integer.BYTES, container);
    containers.residence(container, block << SLOT_BITS | slotOf(bit));
  }

  /** Returns the container's row, or {@code NONE}. */
  int find(int node, int application, long key) {
    long tag = tag(application, key);
    for (int block = firstBlocks[node]; block != NONE; block = getInt(block, NEXT)) {
      steps.add(1);
      for (long likely = matches(block, tag); likely != 0; likely &= likely - 1) {
        int container = containerAt(block, Long.numberOfTrailingZeros(likely));
        if (containers.key(container) == key && containers.application(container) == application) {
          return container;
        }
      }
    }
    return NONE;
  }

  /** What {@link #find} will probably return, without a look at any container. */
  int guess(int node, int application, long key) {
    int block = firstBlocks[node];
    long likely = matches(block, tag(application, key));
    steps.add(1);
    return likely == 0 ? NONE : containerAt(block, Long.numberOfTrailingZeros(likely));
  }

  /** As {@link #find}, but quicker if the guess is right. */
  int confirm(int guess, int node, int application, long key) {
    boolean right =
        guess != NONE
            && containers.key(guess) == key
            && containers.application(guess) == application
            && containers.residence(guess) != NONE;
    return right ? guess : find(node, application, key);
  }

  /** Reads each cache line of the first block that a node has, or last had. */
  int touchAll(int node) {
    int block = firstBlocks[node];
    return touch(block) + getByte(block, ROW_BYTES / 2);
  }

  void remove(int container) {
    int residence = containers.residence(container);
    int block = residence >> SLOT_BITS;
    int bit = (residence & 28) << 1 | (residence & 3);
    putLong(block, USED, getLong(block, USED) & ~(1L << bit));
    containers.residence(container, NONE);
  }

  /** The slots in use that may have this tag. */
  private long matches(int block, long tag) {
    long wanted = tag * LOW_BITS;
    return getLong(block, USED)
        & (zeroBytes(getLong(block, 0) ^ wanted) >>> 7
            | zeroBytes(getLong(block, 8) ^ wanted) >>> 6
            | zeroBytes(getLong(block, 16) ^ wanted) >>> 5
            | zeroBytes(getLong(block, 24) ^ wanted) >>> 4);
  }

  /** The top bit of each byte that is zero, and now and then of the byte above one. */
  private static long zeroBytes(long word) {
    return (word - LOW_BITS) & ~word & HIGH_BITS;
  }

  private int containerAt(int block, int bit) {
    return getInt(block, CONTAINERS + slotOf(bit) * Integer.BYTES);
  }

  private static int slotOf(int bit) {
    return (bit >> 1 & 28) | (bit & 3);
  }

  private static long tag(int application, long key) {
    return ((key + ((long) application << 21)) * 0x9E3779B97F4A7C15L) >>> 56;
  }

  private int newBlock() {
    int block = allocate();
    putLong(block, USED, 0);
    putInt(block, NEXT, NONE);
    return block;
  }
}
