package dev.heddle.core;

import dev.heddle.spi.policy.Amounts;

/** A vertex of one partition's demand tree. Its amounts are what it holds or has reserved. */
abstract sealed class Entry extends Vector permits Branch, Claim {
  final Tournament children;

  /** Its slot among its parent's children. */
  int slot;

  /** Whether it is in contention there. Knowing that here spares a look at the parent. */
  boolean shown;

  /** How many of its children are in contention. */
  int contenders;

  Entry(int types, Steps steps) {
    super(types);
    this.children = new Tournament(steps);
  }

  public final Amounts used() {
    return this;
  }
}
