package dev.heddle.core;

import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.QueueView;
import dev.heddle.spi.policy.Rank;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A queue, whose children are queues or, for a leaf, applications. */
final class Queue extends Entry implements QueueView {
  final boolean leaf;
  private final int index;
  private final String path;
  private @Nullable Entry[] bySlot = new Entry[2];

  Queue(@Nullable Queue parent, int index, String path, boolean leaf, int types, Steps steps) {
    super(parent, types, steps);
    this.index = index;
    this.path = path;
    this.leaf = leaf;
  }

  void adopt(Entry child) {
    child.slot = children.add(0);
    if (child.slot == bySlot.length) {
      bySlot = Arrays.copyOf(bySlot, 2 * bySlot.length);
    }
    bySlot[child.slot] = child;
  }

  void disown(Entry child) {
    children.remove(child.slot);
    bySlot[child.slot] = null;
  }

  @Nullable Entry child(int slot) {
    return bySlot[slot];
  }

  @Override
  void rank(Policy policy, Amounts clusterTotal, Rank rank) {
    policy.rankQueue(this, clusterTotal, rank);
  }

  @Override
  public int index() {
    return index;
  }

  @Override
  public String path() {
    return path;
  }
}
