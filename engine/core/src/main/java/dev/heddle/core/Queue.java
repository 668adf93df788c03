package dev.heddle.core;

import dev.heddle.spi.policy.QueueSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A queue's rules and counts. What it holds is in its {@link QueueShare}s. */
final class Queue {
  /** One user's applications in a leaf. */
  static final class Member {
    final Map<Partition, UserShare> shares = new HashMap<>();
    int applications;
  }

  final String path;
  final @Nullable Queue parent;
  final int depth;
  final List<Queue> children = new ArrayList<>();

  /** By partition. */
  final List<QueueShare> shares = new ArrayList<>();

  /** By user, for as long as they have a claim here. */
  final Map<String, Member> members = new HashMap<>();

  final Unadmitted unadmitted = new Unadmitted();
  QueueSpec spec;
  int index;

  /** The largest container, or null if only the cluster's limit applies. */
  long @Nullable [] largest;

  // In and below it.
  int applications;
  int running;

  Queue(String path, @Nullable Queue parent, QueueSpec spec) {
    this.path = path;
    this.parent = parent;
    this.depth = parent == null ? 0 : parent.depth + 1;
    this.spec = spec;
  }

  QueueShare share(Partition partition) {
    return shares.get(partition.index);
  }

  boolean mayUse(String label) {
    return label.isEmpty()
        || spec.labels().contains(label)
        || spec.labels().contains(QueueSpec.ANY_LABEL);
  }
}
