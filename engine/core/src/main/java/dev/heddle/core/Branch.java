package dev.heddle.core;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An entry whose children are entries. */
abstract sealed class Branch extends Entry permits QueueShare, UserShare {
  /** The slot of its only contender, while that has been shown without a rank. */
  int unranked = RowTable.NONE;

  private @Nullable Entry[] bySlot = new Entry[2];

  Branch(int types, Steps steps) {
    super(types, steps);
  }

  final void adopt(Entry child) {
    child.slot = children.add(0);
    if (child.slot == bySlot.length) {
      bySlot = Arrays.copyOf(bySlot, 2 * bySlot.length);
    }
    bySlot[child.slot] = child;
  }

  final void disown(Entry child) {
    hide(child);
    children.remove(child.slot);
    bySlot[child.slot] = null;
  }

  final void hide(Entry child) {
    if (child.shown) {
      child.shown = false;
      contenders--;
      unranked = RowTable.NONE;
      children.clear(child.slot);
    }
  }

  final Entry child(int slot) {
    return Objects.requireNonNull(bySlot[slot]);
  }
}
