package dev.heddle.core;

import org.agrona.collections.IntArrayList;

/** The nodes of one label, which are shared out apart from the rest. */
final class Partition {
  final int index;
  final String label;
  final Totals totals;

  /** Its own nodes. */
  final FitIndex fit;

  /** The nodes that its asks may use: for unlabelled ones, those of shared labels too. */
  FitIndex reach;

  /** Whether its idle room is lent to unlabelled asks. */
  boolean shared;

  int nodes;
  int reservedNodes;

  /** The one gang that may hold room while it waits for more, and the node of each member. */
  int gatherer = RowTable.NONE;

  final IntArrayList pledges = new IntArrayList();
  long gatheringEnds;
  long nextGathering;

  /** By shape: 1 if some node could hold it when empty, -1 if none could, 0 if not known. */
  final byte[] holdable = new byte[Limits.SHAPES];

  Partition(int index, String label, Totals totals, Steps steps) {
    this.index = index;
    this.label = label;
    this.totals = totals;
    this.fit = new FitIndex(steps);
    this.reach = fit;
  }

  boolean reaches(Partition other) {
    return other == this || (index == 0 && other.shared);
  }
}
