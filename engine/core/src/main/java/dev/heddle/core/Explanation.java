package dev.heddle.core;

/** Why an application waits: the kind of cause, and whole sentences for its user. */
public record Explanation(Cause cause, String text) {
  /** What an application waits for. */
  public enum Cause {
    NOTHING,
    NO_NODES,
    /** No present node, or no share that its queue may have, could ever satisfy the ask. */
    UNSATISFIABLE,
    RUNNING_APPLICATIONS,
    MASTER_SHARE,
    USER_LIMIT,
    QUEUE_CEILING,
    RESERVATION,
    PREEMPTION,
    GANG,
    LOCALITY,
    BLACKLIST,
    /** Every node that could hold it is drained, unhealthy or silent. */
    NODES_UNAVAILABLE,
    CLUSTER_FULL
  }
}
