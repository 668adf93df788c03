package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

/**
 * One application's containers, earlier attempts' included until they are gone. One that ends keeps
 * its position until its master has heard, so that positions are freed many at a time, while they
 * are in the cache. Until then the row there is no longer that container's.
 */
final class Roster {
  /** Lines of positions for every roster. A line starts with the number of its roster's next. */
  static final class Lines extends RowTable {
    private static final int SHIFT = 4;
    private static final int LAST_SLOT = (1 << SHIFT) - 1;
    private static final int ROW_BYTES = Integer.BYTES << SHIFT;

    Lines() {
      super(ROW_BYTES, Integer.MAX_VALUE / ROW_BYTES - 1);
    }

    /** A container's row; or, where there is none, {@code -2} less the next such position. */
    int get(int position) {
      return getInt(position >> SHIFT, (position & LAST_SLOT) * Integer.BYTES);
    }

    private void set(int position, int value) {
      putInt(position >> SHIFT, (position & LAST_SLOT) * Integer.BYTES, value);
    }
  }

  private final Lines lines;
  private int first = NONE;
  private int last = NONE;
  private int firstFree = NONE;
  private int size;

  Roster(Lines lines) {
    this.lines = lines;
  }

  /** How many of them have not ended. */
  int size() {
    return size;
  }

  /** Returns the position that it takes. */
  int add(int container) {
    int position = firstFree;
    if (position != NONE) {
      firstFree = -2 - lines.get(position);
    } else {
      position = extend();
    }
    lines.set(position, container);
    size++;
    return position;
  }

  void countDeparture() {
    size--;
  }

  void free(int position) {
    assert last != NONE;
    lines.set(position, -2 - firstFree);
    firstFree = position;
  }

  /** The first position that has been used, or {@code NONE}. */
  int first() {
    return first;
  }

  /** The next such position, or {@code NONE}, as also once the roster has been closed. */
  int after(int position) {
    if (position == last || last == NONE) {
      return NONE;
    }
    return endsLine(position) ? startOf(lines.getInt(position >> Lines.SHIFT, 0)) : position + 1;
  }

  /** Gives its lines back. */
  void close() {
    for (int position = first; position != NONE; ) {
      int line = position >> Lines.SHIFT;
      position = line == last >> Lines.SHIFT ? NONE : startOf(lines.getInt(line, 0));
      lines.free(line);
    }
    first = last = firstFree = NONE;
  }

  private int extend() {
    if (last == NONE) {
      first = last = startOf(lines.allocate());
    } else if (endsLine(last)) {
      int line = lines.allocate();
      lines.putInt(last >> Lines.SHIFT, 0, line);
      last = startOf(line);
    } else {
      last++;
    }
    return last;
  }

  private static boolean endsLine(int position) {
    return (position & Lines.LAST_SLOT) == Lines.LAST_SLOT;
  }

  private static int startOf(int line) {
    return (line << Lines.SHIFT) + 1;
  }
}
