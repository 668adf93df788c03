package dev.heddle.spi.policy;

import java.time.Duration;

/**
 * Says who is served next and how much each queue may hold. The scheduler descends from the root,
 * taking at each level the best-ranked child that has something grantable. It checks every grant
 * itself, so no answer given here can overcommit a node.
 *
 * <p>All calls come from the scheduler's one thread. An answer may depend only on the arguments:
 * not on a clock or a sibling, because the scheduler keeps it until the entry's own use or the
 * cluster's total changes. The arguments are reused, so keep none. The ranking methods run several
 * times for each container and should not allocate.
 */
public interface Policy {
  /** The queue tree, whose root is named {@code root}. Asked once. */
  QueueSpec queues();

  /** Ranks a queue among its siblings. */
  void rankQueue(QueueView queue, Amounts clusterTotal, Rank rank);

  /** Ranks an application among those of its queue. */
  void rankApplication(ApplicationView application, Amounts clusterTotal, Rank rank);

  /**
   * Limits what a queue and all below it may hold. Asked again when the cluster's total changes. A
   * queue above its ceiling keeps its containers and gets no more.
   *
   * @param ceiling one amount for each resource, each {@link Long#MAX_VALUE} on entry
   */
  default void ceiling(QueueView queue, Amounts clusterTotal, long[] ceiling) {}

  /** How long an ask waits for a host that it names before its racks will do. Asked once. */
  default Duration hostWait() {
    return Duration.ZERO;
  }

  /** How much longer it then waits for those racks before any node will do. Asked once. */
  default Duration rackWait() {
    return Duration.ZERO;
  }
}
