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

  private static final int MAX_TABLE = 2048;

  private final long[][] sizes = new long[Limits.SHAPES][];
  private final int[] users = new int[Limits.SHAPES];
  private final long[] lastUsed = new long[Limits.SHAPES];
  private final int[] byHash = new int[2 * Limits.SHAPES];

  /** For each resource, the different amounts that shapes have, ascending. */
  private final long[][] thresholds;

  /** For each resource, mask {@code n} has the shapes within its first {@code n} thresholds. */
  private final long[][] within;

  /**
   * For each resource, how many thresholds a room passes, by the room shifted right, plus one.
   * Sizes are usually small multiples of a power of two; where they are not, the table is empty.
   */
  private final short[][] ranks;

  private final int[] shifts;
  private final Timers timers;
  private int count;
  private int words = 1;

  Shapes(int types, Timers timers) {
    this.timers = timers;
    thresholds = new long[types][];
    within = new long[types][];
    ranks = new short[types][];
    shifts = new int[types];
    reindex();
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
    short[] table = ranks[type];
    int passed =
        table.length > 0
            ? table[(int) Math.max(0, Math.min(room >> shifts[type], table.length - 2) + 1)]
            : rank(thresholds[type], room);
    long[] masks = within[type];
    mask[0] &= masks[passed * words];
    for (int word = 1; word < words; word++) {
      mask[word] &= masks[passed * words + word];
    }
  }

  /** How many of the amounts are at most this one. */
  private static int rank(long[] amounts, long amount) {
    int found = Arrays.binarySearch(amounts, amount);
    return found >= 0 ? found + 1 : -found - 1;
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
    long hash = 0;
    for (long amount : size) {
      hash = (hash + amount) * 0x9E3779B97F4A7C15L;
    }
    int bucket = (int) (hash >>> 40) & (byHash.length - 1);
    while (byHash[bucket] != NONE && !Arrays.equals(sizes[byHash[bucket]], size)) {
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
    for (int type = 0; type < thresholds.length; type++) {
      reindex(type);
    }
  }

  private void reindex(int type) {
    long[] amounts =
        Arrays.stream(sizes, 0, count).mapToLong(size -> size[type]).sorted().distinct().toArray();
    long[] masks = new long[(amounts.length + 1) * words];
    for (int shape = 0; shape < count; shape++) {
      int position = Arrays.binarySearch(amounts, sizes[shape][type]) + 1;
      masks[position * words + (shape >> 6)] |= 1L << shape;
    }
    for (int at = words; at < masks.length; at++) {
      masks[at] |= masks[at - words];
    }
    thresholds[type] = amounts;
    within[type] = masks;

    int shift =
        Long.numberOfTrailingZeros(Arrays.stream(amounts).reduce(1L << 62, (a, b) -> a | b));
    long units = count == 0 ? 0 : amounts[amounts.length - 1] >> shift;
    shifts[type] = shift;
    ranks[type] = new short[units < MAX_TABLE ? (int) units + 2 : 0];
    for (int at = 1; at < ranks[type].length; at++) {
      ranks[type][at] = (short) rank(amounts, (at - 1L) << shift);
    }
  }
}
