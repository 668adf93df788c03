package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

import org.jspecify.annotations.Nullable;

/**
 * One parent's children, each with a rank and a mask of the shapes that wait under it. Finds the
 * best-ranked child that has a shape from a given set.
 *
 * <p>Children sit in blocks of 32, which are scanned: for the usual handful that beats a heap,
 * whose every level is a cache miss. When there are several blocks, an upper tournament has them as
 * its children, each with its best rank and all its shapes.
 *
 * <pre>
 * block:  header, then up to 32 cells
 * header: a bit for each cell with shapes | unused | unused | all the cells' shapes...
 * cell:   major rank | minor rank | the owner's value | shapes...
 * </pre>
 */
final class Tournament {
  private static final int BLOCK_SHIFT = 5;
  private static final int BLOCK = 1 << BLOCK_SHIFT;
  private static final int MAJOR = 0;
  private static final int MINOR = 1;
  private static final int VALUE = 2;
  private static final int MASK = 3;

  private final Steps steps;
  private final @Nullable Tournament lower;
  private @Nullable Tournament upper;
  private int words = 1;
  private int capacity = 2;
  private long[] cells = new long[(capacity + 1) * (MASK + words)];
  private int slots;
  private int firstFree = NONE;

  Tournament(Steps steps) {
    this(steps, null);
  }

  private Tournament(Steps steps, @Nullable Tournament lower) {
    this.steps = steps;
    this.lower = lower;
  }

  /** Returns the slot of a new child, which has no shapes yet. The value is not negative. */
  int add(int value) {
    int slot = firstFree;
    if (slot != NONE) {
      firstFree = (int) (-3 - cells[cell(slot) + VALUE]);
    } else {
      slot = append();
    }
    cells[cell(slot) + VALUE] = value;
    return slot;
  }

  void remove(int slot) {
    clear(slot);
    cells[cell(slot) + VALUE] = -3L - firstFree;
    firstFree = slot;
  }

  /** Reads the first few children. */
  long touch() {
    return cells[0] + cells[Math.min(8, cells.length - 1)] + cells[Math.min(16, cells.length - 1)];
  }

  /** One more than the highest slot ever used. */
  int slots() {
    return slots;
  }

  /** The value given to {@link #add}, or a negative number for a free slot. */
  int value(int slot) {
    return (int) cells[cell(slot) + VALUE];
  }

  /** Gives a child its rank and its shapes, which are not empty, from {@code mask[from]} on. */
  void set(int slot, long major, long minor, long[] mask, int from, int maskWords) {
    if (maskWords > words) {
      resize(capacity, maskWords);
    }
    long[] cells = this.cells;
    int cell = cell(slot);
    int header = header(slot >> BLOCK_SHIFT);
    cells[cell + MAJOR] = major;
    cells[cell + MINOR] = minor;
    cells[header] |= 1L << (slot & (BLOCK - 1));
    setShapes(header, cell, 0, mask[from]);
    for (int word = 1; word < maskWords; word++) {
      setShapes(header, cell, word, mask[from + word]);
    }
    steps.add(1);
    summarize(slot >> BLOCK_SHIFT);
  }

  /** Takes a child out of contention. */
  void clear(int slot) {
    int header = header(slot >> BLOCK_SHIFT);
    long bit = 1L << (slot & (BLOCK - 1));
    steps.add(1);
    if ((cells[header] & bit) == 0) {
      return;
    }
    cells[header] &= ~bit;
    int cell = cell(slot);
    setShapes(header, cell, 0, 0);
    for (int word = 1; word < words; word++) {
      setShapes(header, cell, word, 0);
    }
    summarize(slot >> BLOCK_SHIFT);
  }

  /** Copies out the shapes of all children. Returns false, having copied nothing, if none. */
  boolean union(long[] out, int outWords) {
    Tournament top = top();
    if (top.cells[0] == 0) {
      return false;
    }
    out[0] = top.cells[MASK];
    for (int word = 1; word < outWords; word++) {
      out[word] = word < top.words ? top.cells[MASK + word] : 0;
    }
    return true;
  }

  /** The best-ranked slot that has a shape in the filter, if there is one, or {@code NONE}. */
  int best(long @Nullable [] filter) {
    return upper == null ? bestInBlock(0, filter) : top().search(0, filter, this, NONE);
  }

  /** Narrows a filter to a child's shapes. */
  void narrow(int slot, long[] filter, int filterWords) {
    int mask = cell(slot) + MASK;
    filter[0] &= cells[mask];
    for (int word = 1; word < filterWords; word++) {
      filter[word] &= word < words ? cells[mask + word] : 0;
    }
  }

  long major(int slot) {
    return cells[cell(slot) + MAJOR];
  }

  long minor(int slot) {
    return cells[cell(slot) + MINOR];
  }

  /** Changes the rank of a child that is in contention. Returns whether it was different. */
  boolean rerank(int slot, long major, long minor) {
    if (major == major(slot) && minor == minor(slot)) {
      return false;
    }
    cells[cell(slot) + MAJOR] = major;
    cells[cell(slot) + MINOR] = minor;
    summarize(slot >> BLOCK_SHIFT);
    return true;
  }

  /** Visits blocks in the order of their best rank, until none can beat the incumbent. */
  private int search(int block, long @Nullable [] filter, Tournament bottom, int incumbent) {
    long unvisited = cells[header(block)];
    while (true) {
      int slot = bestAmong(block, unvisited, filter);
      if (slot == NONE || (incumbent != NONE && !beats(slot, bottom, incumbent))) {
        return incumbent;
      }
      if (lower == null) {
        return slot;
      }
      incumbent = lower.search(slot, filter, bottom, incumbent);
      unvisited &= ~(1L << (slot & (BLOCK - 1)));
    }
  }

  private boolean beats(int slot, Tournament other, int otherSlot) {
    int cell = cell(slot);
    int rival = other.cell(otherSlot);
    return cells[cell + MAJOR] != other.cells[rival + MAJOR]
        ? cells[cell + MAJOR] < other.cells[rival + MAJOR]
        : cells[cell + MINOR] < other.cells[rival + MINOR];
  }

  private int bestInBlock(int block, long @Nullable [] filter) {
    return bestAmong(block, cells[header(block)], filter);
  }

  private int bestAmong(int block, long members, long @Nullable [] filter) {
    long[] cells = this.cells;
    int stride = MASK + words;
    int first = header(block) + stride;
    int best = NONE;
    long bestMajor = Long.MAX_VALUE;
    long bestMinor = Long.MAX_VALUE;
    steps.add(Long.bitCount(members));
    for (; members != 0; members &= members - 1) {
      int index = Long.numberOfTrailingZeros(members);
      int cell = first + index * stride;
      long major = cells[cell + MAJOR];
      if (major <= bestMajor
          && (major < bestMajor || cells[cell + MINOR] < bestMinor || best == NONE)
          && (filter == null || intersects(cell, filter))) {
        best = index;
        bestMajor = major;
        bestMinor = cells[cell + MINOR];
      }
    }
    return best == NONE ? NONE : (block << BLOCK_SHIFT) + best;
  }

  private boolean intersects(int cell, long[] filter) {
    long common = cells[cell + MASK] & filter[0];
    for (int word = 1; common == 0 && word < words; word++) {
      common = cells[cell + MASK + word] & filter[word];
    }
    return common != 0;
  }

  private void setShapes(int header, int cell, int word, long shapes) {
    long[] cells = this.cells;
    int at = MASK + word;
    long lost = cells[cell + at] & ~shapes;
    cells[cell + at] = shapes;
    // A shape leaves the header only if no sibling has it; usually the first one looked at does.
    int stride = MASK + words;
    for (long members = cells[header]; lost != 0 && members != 0; members &= members - 1) {
      lost &= ~cells[header + (Long.numberOfTrailingZeros(members) + 1) * stride + at];
      steps.add(1);
    }
    cells[header + at] = (cells[header + at] & ~lost) | shapes;
  }

  private void summarize(int block) {
    if (upper == null) {
      return;
    }
    int best = bestInBlock(block, null);
    if (best == NONE) {
      upper.clear(block);
    } else {
      int cell = cell(best);
      upper.set(
          block, cells[cell + MAJOR], cells[cell + MINOR], cells, header(block) + MASK, words);
    }
  }

  private int append() {
    int slot = slots++;
    if (slot == capacity) {
      resize(2 * capacity, words);
    }
    if (slot == BLOCK) {
      upper = new Tournament(steps, this);
      upper.append();
      summarize(0);
    }
    if (upper != null && slot % BLOCK == 0) {
      upper.append();
    }
    return slot;
  }

  private void resize(int newCapacity, int newWords) {
    int rows = newCapacity + (newCapacity + BLOCK - 1) / BLOCK;
    int stride = MASK + words;
    long[] grown = new long[rows * (MASK + newWords)];
    for (int row = 0; row < cells.length / stride; row++) {
      System.arraycopy(cells, row * stride, grown, row * (MASK + newWords), stride);
    }
    cells = grown;
    capacity = newCapacity;
    words = newWords;
  }

  private Tournament top() {
    Tournament top = this;
    while (top.upper != null) {
      top = top.upper;
    }
    return top;
  }

  private int header(int block) {
    return block * (BLOCK + 1) * (MASK + words);
  }

  private int cell(int slot) {
    return (slot + (slot >> BLOCK_SHIFT) + 1) * (MASK + words);
  }
}
