package dev.heddle.core;

import java.util.Arrays;

/** For one resource: which shapes need no more of it than a given amount. */
final class Ladder {
  private static final int MAX_TABLE = 2048;

  /** From {@link #rung} on, the mask of the shapes that need no more than that much. */
  final long[] masks;

  /** The different amounts that shapes have, ascending. */
  private final long[] thresholds;

  /**
   * The answers of {@link #rung}, by the room shifted right, plus one. Sizes are usually small
   * multiples of a power of two; where they are not, the table is empty.
   */
  private final int[] table;

  private final int shift;
  private final int words;

  /** Takes what each shape needs. */
  Ladder(long[] needs, int words) {
    this.words = words;
    thresholds = Arrays.stream(needs).sorted().distinct().toArray();
    masks = new long[(thresholds.length + 1) * words];
    for (int shape = 0; shape < needs.length; shape++) {
      masks[search(needs[shape]) + (shape >> 6)] |= 1L << shape;
    }
    for (int at = words; at < masks.length; at++) {
      masks[at] |= masks[at - words];
    }
    shift = Long.numberOfTrailingZeros(Arrays.stream(needs).reduce(1L << 62, (a, b) -> a | b));
    long units = needs.length == 0 ? 0 : thresholds[thresholds.length - 1] >> shift;
    table = new int[units < MAX_TABLE ? (int) units + 2 : 0];
    for (int at = 1; at < table.length; at++) {
      table[at] = search((at - 1L) << shift);
    }
  }

  /** Where the mask for this much room starts. Less than none holds no shape at all. */
  int rung(long room) {
    if (table.length == 0) {
      return search(room);
    }
    // Without branches, which would be guessed wrongly half of the time.
    long excess = (room >> shift) - (table.length - 2);
    long at = table.length - 1 + (excess & excess >> 63);
    return table[(int) (at & ~(at >> 63))];
  }

  private int search(long amount) {
    int found = Arrays.binarySearch(thresholds, amount);
    return words * (found >= 0 ? found + 1 : -found - 1);
  }
}
