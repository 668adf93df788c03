package dev.heddle.spi.policy;

import java.time.Duration;
import java.util.Optional;

/**
 * Says who is served next and how much each may hold. The scheduler descends from the root, taking
 * at each level the best-ranked child that has something grantable. It checks every grant itself,
 * so no answer given here can overcommit a node.
 *
 * <p>All calls come from the scheduler's one thread. An answer may depend only on the arguments:
 * not on a clock or a sibling, because the scheduler keeps it until the entry's own use or the
 * cluster's total changes. The arguments are reused, so keep none. The ranking methods and {@link
 * #userLimit} run several times for each container and should not allocate.
 *
 * <p>The nodes of each label are shared out separately. A view belongs to one label, and {@code
 * clusterTotal} is the total of that label's nodes.
 *
 * <p>A policy that throws is not asked to rank or limit again: the scheduler logs it, keeps the
 * last limits and serves applications in order of submission.
 */
public interface Policy {
  // Queues and submissions.

  /**
   * The queue tree, whose root is named {@code root}. Asked at the start, and again whenever {@link
   * #place} or {@link #reopen} has named a queue that was not in it.
   */
  QueueSpec queues();

  /**
   * Returns the leaf queue for a submission, which the policy may create: its path, or a name that
   * only one leaf has. The scheduler then checks {@link #permits} and the queue's limits.
   *
   * @throws RejectedException to turn the submission away
   */
  default String place(Submission submission) {
    return submission.queue().orElse("default");
  }

  /**
   * This policy is replacing another, and lacks a leaf queue that still has applications. Creates
   * it and returns true if the rules allow such a queue; otherwise the change is refused.
   */
  default boolean reopen(String path) {
    return false;
  }

  /** The priority that an application in this leaf gets, given the one that it asked for. */
  default int priority(String path, Caller caller, int requested) {
    return requested;
  }

  /** Whether the caller may do this in a leaf queue, its ancestors' rules included. */
  default boolean permits(String path, Caller caller, Access access) {
    return true;
  }

  // Order.

  /** Ranks a queue among its siblings. */
  void rankQueue(QueueView queue, Amounts clusterTotal, Rank rank);

  /** Ranks an application among those of its queue. */
  void rankApplication(ApplicationView application, Amounts clusterTotal, Rank rank);

  // Limits.

  /**
   * Whether a resource limits anything. One that does not may be overcommitted on nodes. Memory
   * always counts. Asked once.
   */
  default boolean counts(int resource) {
    return true;
  }

  /**
   * Limits what a queue and all below it may hold. Asked again when the cluster's total changes. A
   * queue above its ceiling keeps its containers and gets no more.
   *
   * @param ceiling one amount for each resource, each {@link Long#MAX_VALUE} on entry
   */
  default void ceiling(QueueView queue, Amounts clusterTotal, long[] ceiling) {}

  /**
   * Limits each user of a leaf, as a fraction of the cluster's total. A user gets another container
   * while their largest share of any counted resource is at most this times their weight, so they
   * may pass it by one container.
   */
  default double userLimit(LeafView leaf, Amounts clusterTotal) {
    return Double.POSITIVE_INFINITY;
  }

  /** Scales {@link #userLimit} for one user. Asked when the user enters the leaf. */
  default double userWeight(String path, String user) {
    return 1;
  }

  /**
   * Limits what the ApplicationMasters of a leaf may hold together. Applications past it wait to
   * start, but a leaf's first always starts.
   *
   * @param entitlement what {@link #entitle} gave the leaf
   * @param ceiling as for {@link #ceiling}
   */
  default void masterCeiling(
      QueueView leaf, Amounts clusterTotal, Amounts entitlement, long[] ceiling) {}

  /**
   * As {@link #masterCeiling}, for one user's masters in the leaf. A user's first always starts.
   *
   * @param users how many users have applications in the leaf
   */
  default void userMasterCeiling(
      QueueView leaf, String user, int users, Amounts clusterTotal, long[] ceiling) {}

  /** How many applications one user may have running in all queues. The rest wait. */
  default int maxRunningApplications(String user) {
    return Integer.MAX_VALUE;
  }

  /**
   * Tells the operator how to lift a limit that binds: one sentence that names the setting, its
   * value, and a value that would do. The scheduler has already given the figures.
   *
   * @param needed what the limit would have to allow in all; for a limit on the number of
   *     applications, that number in every position
   */
  default String remedy(
      Limit limit, QueueView queue, String user, Amounts needed, Amounts clusterTotal) {
    return "";
  }

  // Placement. Each is asked once.

  /** How long an ask waits for a host that it names before its racks will do. */
  default Duration hostWait() {
    return Duration.ZERO;
  }

  /** How much longer it then waits for those racks before any node will do. */
  default Duration rackWait() {
    return Duration.ZERO;
  }

  /** Whether to fill one node before using the next, rather than take them in turn. */
  default boolean packs() {
    return false;
  }

  // Entitlements and preemption. These are not asked for each grant, and may allocate.

  /**
   * Gives each leaf what is its due under the present demand. Preemption takes only from leaves
   * above their entitlement, and only for a leaf that stays within its own. Together the
   * entitlements should not exceed the total. A leaf that is given none is entitled to nothing.
   * Asked up to twice a second, and again when a leaf has got its first application or lost its
   * last.
   */
  default void entitle(QueueDemand root, Amounts clusterTotal) {}

  /**
   * How long a master has between the warning and the kill. Empty turns preemption off. Asked once.
   */
  default Optional<Duration> preemptionGrace() {
    return Optional.empty();
  }

  /**
   * How long a leaf that holds this little must have waited before containers are taken for it.
   * Empty if it is not starved.
   */
  default Optional<Duration> preemptAfter(
      QueueView leaf, Amounts clusterTotal, Amounts entitlement) {
    return Optional.of(Duration.ZERO);
  }
}
