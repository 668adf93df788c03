package dev.heddle.transport;

import java.util.Arrays;
import org.agrona.collections.IntArrayList;

/**
 * The small pages of all the {@link ByteQueue}s of one thread. They are numbers, in slabs, so that
 * linking them touches no page and gives the collector nothing to track.
 */
final class Pages {
  static final int BYTES = 256;
  static final int NONE = -1;

  private static final int PER_SLAB = 64;
  private static final int KEPT_FREE = (32 << 20) / BYTES;
  private static final byte[] DROPPED = {};

  private final IntArrayList free = new IntArrayList();
  private final IntArrayList dropped = new IntArrayList();
  private byte[][] slabs = new byte[1][];
  private int[] next = new int[PER_SLAB];
  private int slabCount;
  private int trimAt = KEPT_FREE;

  static int offset(int page) {
    return (page & (PER_SLAB - 1)) * BYTES;
  }

  byte[] slab(int page) {
    return slabs[page / PER_SLAB];
  }

  int next(int page) {
    return next[page];
  }

  /** Takes a page, and puts it after another unless that is {@link #NONE}. */
  int takeAfter(int previous) {
    if (free.isEmpty()) {
      addSlab();
    }
    int page = free.popInt();
    next[page] = NONE;
    if (previous != NONE) {
      next[previous] = page;
    }
    return page;
  }

  void give(int page) {
    free.pushInt(page);
    if (free.size() > trimAt) {
      dropFreeSlabs();
    }
  }

  long heldBytes() {
    return (long) (slabCount - dropped.size()) * PER_SLAB * BYTES;
  }

  private void addSlab() {
    if (slabCount == slabs.length) {
      slabs = Arrays.copyOf(slabs, 2 * slabCount);
      next = Arrays.copyOf(next, slabs.length * PER_SLAB);
    }
    int slab = dropped.isEmpty() ? slabCount++ : dropped.popInt();
    slabs[slab] = new byte[PER_SLAB * BYTES];
    for (int i = PER_SLAB - 1; i >= 0; i--) {
      free.pushInt(slab * PER_SLAB + i);
    }
  }

  /** Gives back what a burst has left. */
  private void dropFreeSlabs() {
    int[] freeIn = new int[slabCount];
    int[] pages = free.toIntArray();
    for (int page : pages) {
      freeIn[page / PER_SLAB]++;
    }
    free.clear();
    for (int page : pages) {
      int slab = page / PER_SLAB;
      if (freeIn[slab] < PER_SLAB) {
        free.pushInt(page);
      } else if (slabs[slab].length > 0) {
        slabs[slab] = DROPPED;
        dropped.pushInt(slab);
      }
    }
    trimAt = Math.max(KEPT_FREE, 2 * free.size());
  }
}
