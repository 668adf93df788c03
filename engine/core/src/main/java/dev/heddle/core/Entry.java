package dev.heddle.core;

import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.Rank;
import org.jspecify.annotations.Nullable;

/** A vertex of the demand tree. As {@link Amounts}, it is what its containers hold. */
abstract sealed class Entry implements Amounts permits Queue, Application {
  final @Nullable Queue parent;
  final int depth;
  final long[] used;
  final Tournament children;

  /** Its slot among its parent's children. */
  int slot;

  /** The most that it may hold, or null if nothing limits it. */
  long @Nullable [] ceiling;

  Entry(@Nullable Queue parent, int types, Steps steps) {
    this.parent = parent;
    this.depth = parent == null ? 0 : parent.depth + 1;
    this.used = new long[types];
    this.children = new Tournament(steps);
  }

  abstract void rank(Policy policy, Amounts clusterTotal, Rank rank);

  /** What is left under its own ceiling. */
  final long room(int type) {
    return ceiling == null ? Long.MAX_VALUE : Math.max(0, ceiling[type] - used[type]);
  }

  public final Amounts used() {
    return this;
  }

  @Override
  public final int size() {
    return used.length;
  }

  @Override
  public final long get(int resource) {
    return used[resource];
  }
}
