package dev.heddle.resourcemanager;

import java.util.BitSet;
import java.util.PrimitiveIterator;
import org.agrona.collections.IntHashSet;
import org.jspecify.annotations.Nullable;

/** A set of nodes' handles: hashed while they are few, and then a bit for each node. */
final class Handles {
  private static final int MOST_HASHED = 256;

  private @Nullable IntHashSet few = new IntHashSet();
  private final BitSet many = new BitSet(0);

  void add(int handle) {
    if (few == null) {
      many.set(handle);
    } else if (few.add(handle) && few.size() > MOST_HASHED) {
      few.forEachInt(many::set);
      few = null;
    }
  }

  PrimitiveIterator.OfInt iterator() {
    return (few == null ? many.stream() : few.stream().mapToInt(Integer::intValue)).iterator();
  }
}
