package dev.heddle.core;

import static dev.heddle.core.RowTable.NONE;
import static dev.heddle.spi.policy.Amounts.MEMORY;
import static dev.heddle.spi.policy.Amounts.VCORES;

/** Keeps nodes' free room, the totals and the fit indexes in step. */
final class Room {
  private final State state;
  private final NodeTable nodes;
  private final Shapes shapes;
  private final Partitions partitions;
  private final Advice advice;
  private final long[] mask = new long[Shapes.MAX_WORDS];

  Room(State state) {
    this.state = state;
    this.nodes = state.nodeTable;
    this.shapes = state.shapes;
    this.partitions = state.partitions;
    this.advice = state.advice;
  }

  /** The shape of a size, which is indexed if it is new. Retain it before defining another. */
  int shapeOf(long[] size) {
    int shape = shapes.find(size);
    if (shape != NONE) {
      return shape;
    }
    shape = shapes.define(size);
    for (int node = 0; node < nodes.extent(); node++) {
      if (nodes.indexed(node)) {
        Partition partition = partitions.ofNode(node);
        boolean fits = fits(node, size);
        partition.fit.setShape(node, shape, fits);
        if (isLent(partition)) {
          partitions.unlabelled.reach.setShape(node, shape, fits);
        }
      }
    }
    for (Partition partition : partitions.all) {
      partition.holdable[shape] = 0;
    }
    return shape;
  }

  /** Gives room on a node to a claim in the node's partition. Follow with a publish. */
  void take(Claim claim, int node, long[] size) {
    if (!fits(node, size)) {
      throw new IllegalStateException("the indexes chose a node that has no room");
    }
    occupy(claim, node, size);
  }

  /** As {@link #take}, whether or not the node has the room. */
  void occupy(Claim claim, int node, long[] size) {
    move(claim, node, size, 1);
    if (nodes.indexed(node)) {
      index(node);
    }
  }

  /** The reverse of {@link #take}. */
  void giveBack(Claim claim, int node, long[] size) {
    move(claim, node, size, -1);
    gained(node);
  }

  /** Passes on the news that a node has more room than it had. */
  void gained(int node) {
    if (nodes.reserved(node)) {
      state.reservations.gainedRoom(node);
    } else if (nodes.takesWork(node)) {
      state.offers.gainedRoom(node);
    }
  }

  /** Shows the node's present room. */
  void index(int node) {
    nodes.indexed(node, true);
    shapes.fill(mask);
    shapes.restrict(mask, MEMORY, free(node, MEMORY));
    if (advice.countsVcores) {
      shapes.restrict(mask, VCORES, free(node, VCORES));
    }
    for (int type : advice.countedOthers) {
      shapes.restrict(mask, type, free(node, type));
    }
    show(node, -1L);
  }

  /** Shows the node as having no room. */
  void hide(int node) {
    nodes.indexed(node, false);
    show(node, 0);
  }

  /** Makes a change to which indexes nodes belong in. */
  void regroup(Runnable change) {
    for (int node = 0; node < nodes.extent(); node++) {
      if (nodes.isLive(node)) {
        state.offers.withdraw(node);
      }
    }
    change.run();
    for (int node = 0; node < nodes.extent(); node++) {
      gained(node);
    }
  }

  boolean fits(int node, long[] size) {
    for (int type : advice.countedOthers) {
      if (size[type] > free(node, type)) {
        return false;
      }
    }
    return size[MEMORY] <= free(node, MEMORY)
        && (!advice.countsVcores || size[VCORES] <= free(node, VCORES));
  }

  /** How many containers of a size the node could hold if it held nothing else. */
  long countWhenEmpty(int node, long[] size) {
    return count(node, size, 0);
  }

  /** The same beside its masters, who outlast their workers and are not worth waiting for. */
  long countBesideMasters(int node, long[] size) {
    return count(node, size, 1);
  }

  private long free(int node, int type) {
    long available = nodes.available(node, type);
    return available & ~(available >> 63);
  }

  private long count(int node, long[] size, int masters) {
    long count = Limits.COUNT;
    for (int type : advice.counted) {
      long room = nodes.capacity(node, type) - masters * nodes.heldByMasters(node, type);
      count = size[type] == 0 ? count : Math.min(count, Math.max(0, room) / size[type]);
    }
    return count;
  }

  private void move(Claim claim, int node, long[] size, int sign) {
    nodes.addAvailable(node, size, -sign);
    if (nodes.takesWork(node)) {
      claim.partition.totals.available.add(size, -sign);
    }
    claim.charge(size, sign);
  }

  private void show(int node, long keep) {
    Partition partition = partitions.ofNode(node);
    show(partition.fit, node, keep);
    if (isLent(partition)) {
      show(partitions.unlabelled.reach, node, keep);
    }
  }

  private void show(FitIndex index, int node, long keep) {
    index.set(node, 0, mask[0] & keep);
    for (int word = 1; word < shapes.words(); word++) {
      index.set(node, word, mask[word] & keep);
    }
  }

  /** Whether its nodes are also in the wider index of what unlabelled asks may use. */
  private boolean isLent(Partition partition) {
    Partition unlabelled = partitions.unlabelled;
    return unlabelled.reach != unlabelled.fit && unlabelled.reaches(partition);
  }
}
