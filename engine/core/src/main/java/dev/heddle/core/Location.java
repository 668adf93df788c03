package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;

import java.util.Arrays;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** A host or a rack: its nodes, if it has any yet, and the rows that are parked there. */
final class Location {
  final int id;
  final String name;

  /** Where the next search of its nodes starts, so that containers spread over them. */
  int cursor;

  /** Its nodes as a sparse set of bits: pairs of a word's index and that word. */
  private long[] members = new long[2];

  private int words;
  private @Nullable Waiters waiters;

  Location(int id, String name) {
    this.id = id;
    this.name = name;
  }

  Waiters waiters() {
    if (waiters == null) {
      waiters = new Waiters();
    }
    return waiters;
  }

  /** As {@link Locations#onlyNode}. */
  int onlyNode() {
    if (words == 1 && Long.bitCount(wordBits(0)) == 1) {
      return (wordIndex(0) << 6) + Long.numberOfTrailingZeros(wordBits(0));
    }
    return words == 0 ? NONE : Locations.SEVERAL;
  }

  int words() {
    return words;
  }

  int wordIndex(int position) {
    return (int) members[2 * position];
  }

  long wordBits(int position) {
    return members[2 * position + 1];
  }

  /** Visits its nodes until the visitor returns false, and returns whether it never did. */
  boolean forEachNode(IntPredicate visitor) {
    for (int position = 0; position < words; position++) {
      for (long bits = wordBits(position); bits != 0; bits &= bits - 1) {
        if (!visitor.test((wordIndex(position) << 6) + Long.numberOfTrailingZeros(bits))) {
          return false;
        }
      }
    }
    return true;
  }

  void add(int node) {
    // Now, and not in the steady state. A name that has no node may never need them.
    waiters = waiters();
    int position = positionOf(node);
    if (position == NONE) {
      position = words++;
      if (2 * words > members.length) {
        members = Arrays.copyOf(members, 2 * members.length);
      }
      members[2 * position] = node >> 6;
      members[2 * position + 1] = 0;
    }
    members[2 * position + 1] |= 1L << node;
  }

  void remove(int node) {
    int position = positionOf(node);
    members[2 * position + 1] &= ~(1L << node);
    if (wordBits(position) == 0) {
      words--;
      System.arraycopy(members, 2 * words, members, 2 * position, 2);
    }
  }

  private int positionOf(int node) {
    int position = words - 1;
    while (position != NONE && wordIndex(position) != node >> 6) {
      position--;
    }
    return position;
  }
}
