package dev.heddle.core;

import java.util.Arrays;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The partitions by label and by index. The unlabelled one is first, and none is ever removed. */
final class Partitions {
  final Partition unlabelled;
  Partition[] all;
  private final State state;

  Partitions(State state) {
    this.state = state;
    unlabelled = create(0, "");
    all = new Partition[] {unlabelled};
  }

  Partition ofNode(int node) {
    return all[state.nodeTable.partition(node)];
  }

  /** Returns the label's partition, making an exclusive one if need be. */
  Partition declare(String label) {
    Partition found = find(label);
    if (found != null) {
      return found;
    }
    if (all.length == Limits.LABELS || label.length() > Limits.NAME_LENGTH) {
      throw new RefusedException(
          "there may be %d node labels, of up to %d characters"
              .formatted(Limits.LABELS - 1, Limits.NAME_LENGTH));
    }
    Partition made = create(all.length, label);
    all = Arrays.copyOf(all, all.length + 1);
    all[made.index] = made;
    state.queues.all.forEach(state.queues::addShares);
    state.renewal.invalidate();
    return made;
  }

  /** The partition for a request from a queue. A label is known if a node or that queue has it. */
  Partition requested(Queue queue, String label) {
    if (!queue.mayUse(label)) {
      throw new RefusedException(
          "queue %s may not use the node label '%s'".formatted(queue.path, label));
    }
    if (find(label) == null
        && !queue.spec.labels().contains(label)
        && !queue.spec.defaultLabel().equals(label)) {
      String known = Arrays.stream(all).skip(1).map(p -> p.label).collect(Collectors.joining(", "));
      throw new RefusedException(
          "unknown node label '%s'; the cluster has %s"
              .formatted(label, known.isEmpty() ? "none" : known));
    }
    return declare(label);
  }

  void share(Partition partition, boolean shared) {
    if (partition == unlabelled || partition.shared == shared) {
      return;
    }
    state.reservations.dropAll();
    state.gangs.giveUp(unlabelled);
    state.room.regroup(
        () -> {
          partition.shared = shared;
          if (unlabelled.reach == unlabelled.fit) {
            unlabelled.reach = new FitIndex(state.steps);
          }
        });
    forgetWhatFits();
  }

  /** Whether some node that its asks may use could hold a shape when empty. */
  boolean couldHold(Partition partition, int shape) {
    if (partition.holdable[shape] == 0) {
      NodeTable nodes = state.nodeTable;
      partition.holdable[shape] = -1;
      for (int node = 0; node < nodes.extent() && partition.holdable[shape] < 0; node++) {
        if (nodes.isLive(node)
            && partition.reaches(ofNode(node))
            && state.room.countWhenEmpty(node, state.shapes.size(shape)) > 0) {
          partition.holdable[shape] = 1;
        }
      }
    }
    return partition.holdable[shape] > 0;
  }

  void forgetWhatFits() {
    for (Partition partition : all) {
      Arrays.fill(partition.holdable, 0, state.shapes.words() * Long.SIZE, (byte) 0);
    }
  }

  private Partition create(int index, String label) {
    return new Partition(index, label, new Totals(state.types, state.advice.counted), state.steps);
  }

  private @Nullable Partition find(String label) {
    for (Partition partition : all) {
      if (partition.label.equals(label)) {
        return partition;
      }
    }
    return null;
  }
}
