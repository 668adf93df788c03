package dev.heddle.core;

import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.LeafView;
import java.util.Comparator;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** A queue's part of one partition. Its children are queues or, for a leaf, users. */
final class QueueShare extends Branch implements LeafView {
  final Queue queue;
  final Partition partition;
  final @Nullable QueueShare parent;
  final boolean leaf;
  final int depth;

  /** A copy of the queue's, which spares ranking a hop. */
  int index;

  /** Whether the rank below is what the policy would give it now. */
  boolean ranked;

  long major;
  long minor;

  /** The most that it may hold, or null if nothing limits it. */
  long @Nullable [] ceiling;

  // The rest of what a grant touches is a leaf's alone.
  int activeUsers;
  double activeWeight;
  final Vector activeUse;
  double userShares;
  double userLimit = Double.POSITIVE_INFINITY;

  /** Those over the user limit, least over first. */
  final PriorityQueue<UserShare> blockedUsers =
      new PriorityQueue<>(1, Comparator.comparingDouble(user -> user.load));

  /** Asked for and not held. Counts times sizes may overflow a long. */
  final double[] waiting;

  /** Of what it holds, the containers that are on their way out. */
  final long[] leaving;

  /** Of what a leaf holds, the room that is only reserved or pledged. */
  final long[] held;

  final long[] entitlement;
  final MasterUse masters;
  long @Nullable [] masterCeiling;
  long starvedSince = Timeouts.NEVER;

  QueueShare(Queue queue, Partition partition, int types, Steps steps) {
    super(types, steps);
    this.queue = queue;
    this.partition = partition;
    this.parent = queue.parent == null ? null : queue.parent.share(partition);
    this.leaf = queue.spec.isLeaf();
    this.depth = queue.depth;
    this.index = queue.index;
    activeUse = new Vector(types);
    waiting = new double[types];
    leaving = new long[types];
    held = new long[types];
    entitlement = new long[types];
    masters = new MasterUse(types);
  }

  /** What is left under its own ceiling. */
  long room(int type) {
    return ceiling == null ? Long.MAX_VALUE : Math.max(0, ceiling[type] - get(type));
  }

  /** Whether its own ceiling leaves room for a container. */
  boolean hasRoomFor(long[] size) {
    if (ceiling == null) {
      return true;
    }
    boolean fits = size[MEMORY] <= room(MEMORY) && size[VCORES] <= room(VCORES);
    for (int type = OTHERS; fits && type < size.length; type++) {
      fits = size[type] <= room(type);
    }
    return fits;
  }

  /** What it will hold in containers once those that are leaving have gone. */
  long[] staying() {
    long[] staying = toArray();
    add(staying, leaving, -1);
    add(staying, held, -1);
    return staying;
  }

  @Override
  public int index() {
    return index;
  }

  @Override
  public String path() {
    return queue.path;
  }

  @Override
  public String label() {
    return partition.label;
  }

  @Override
  public double activeUserWeight() {
    return activeWeight;
  }

  @Override
  public double userShares() {
    return userShares;
  }

  @Override
  public Amounts usedByActiveUsers() {
    return activeUse;
  }
}
