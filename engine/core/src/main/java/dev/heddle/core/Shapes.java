package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

import java.util.Arrays;

/**
 * Numbers the container sizes that are asked for, so that a set of them is a bit mask. Both indexes
 * hold such masks. Unlike a smallest or largest amount of each resource, a mask never says "may
 * fit" wrongly, so no search backtracks.
 */
final class Shapes {
  /** The length of an array that can hold any mask. Only the first {@link #words()} are in use. */
  static final int MAX_WORDS = Limits.SHAPES / Long.SIZE;

  /** Defining a shape visits every node, so an unused one is kept this long in case it returns. */
  private static final long KEEP_MILLIS = 60_000;

  private static final long GOLDEN = 0x9E3779B97F4A7C15L;

  private final long[][] sizes = new long[Limits.SHAPES][];
  private final int[] users = new int[Limits.SHAPES];
  private final long[] lastUsed = new long[Limits.SHAPES];
  private final int[] byHash = new int[2 * Limits.SHAPES];

  private final Ladder[] ladders;
  private final Timers timers;
  private int count;
  private int words = 1;

  Shapes(int types, Timers timers) {
    this.timers = timers;
    ladders = new Ladder[types];
    reindex();
  }

  static boolean same(long[] size, long[] other) {
    return size.length == other.length
        && size[Vector.MEMORY] == other[Vector.MEMORY]
        && size[Vector.VCORES] == other[Vector.VCORES]
        && (size.length == Vector.OTHERS || Arrays.equals(size, other));
  }

  int words() {
    return words;
  }

  long[] size(int shape) {
    return sizes[shape];
  }

  /** Sets a mask to every shape. */
  void fill(long[] mask) {
    mask[0] = -1L;
    for (int word = 1; word < words; word++) {
      mask[word] = -1L;
    }
  }

  int find(long[] size) {
    return byHash[bucketOf(size)];
  }

  /** Numbers a new size, perhaps with the number of one that nothing uses. */
  int define(long[] size) {
    long now = timers.now();
    int shape = longestUnused();
    if (count < Limits.SHAPES && (shape == NONE || now - lastUsed[shape] < KEEP_MILLIS)) {
      shape = count++;
    }
    if (shape == NONE) {
      throw new RefusedException(
          "containers of %d different sizes are asked for or held already, which is the limit"
              .formatted(Limits.SHAPES));
    }
    sizes[shape] = size.clone();
    lastUsed[shape] = now;
    reindex();
    return shape;
  }

  void retain(int shape) {
    users[shape]++;
  }

  void release(int shape) {
    if (--users[shape] == 0) {
      lastUsed[shape] = timers.now();
    }
  }

  /** Removes from the mask each shape that needs more of one resource than there is room for. */
  void restrict(long[] mask, int type, long room) {
    long[] masks = ladders[type].masks;
    int rung = ladders[type].rung(room);
    mask[0] &= masks[rung];
    for (int word = 1; word < words; word++) {
      mask[word] &= masks[rung + word];
    }
  }

  private int longestUnused() {
    int found = NONE;
    for (int shape = 0; shape < count; shape++) {
      if (users[shape] == 0 && (found == NONE || lastUsed[shape] < lastUsed[found])) {
        found = shape;
      }
    }
    return found;
  }

  private int bucketOf(long[] size) {
    long hash = (size[Vector.MEMORY] * GOLDEN + size[Vector.VCORES]) * GOLDEN;
    for (int type = Vector.OTHERS; type < size.length; type++) {
      hash = (hash + size[type]) * GOLDEN;
    }
    int bucket = (int) (hash >>> 40) & (byHash.length - 1);
    while (byHash[bucket] != NONE && !same(sizes[byHash[bucket]], size)) {
      bucket = (bucket + 1) & (byHash.length - 1);
    }
    return bucket;
  }

  private void reindex() {
    words = Math.max(1, (count + Long.SIZE - 1) / Long.SIZE);
    Arrays.fill(byHash, NONE);
    for (int shape = 0; shape < count; shape++) {
      byHash[bucketOf(sizes[shape])] = shape;
    }
    Arrays.setAll(
        ladders,
        type ->
            new Ladder(
                Arrays.stream(sizes, 0, count).mapToLong(size -> size[type]).toArray(), words));
  }
}
