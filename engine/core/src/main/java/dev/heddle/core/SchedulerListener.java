package dev.heddle.core;

/**
 * Hears what the scheduler does, in the middle of a command. It must not send a command from inside
 * a call: note the event, and act when the command has returned.
 */
public interface SchedulerListener {
  /** Every grant. An ApplicationMaster's container is announced here alone. */
  default void containerGranted(ContainerView container) {}

  /** A running container has been taken over from an earlier scheduler. */
  default void containerAdopted(ContainerView container) {}

  /**
   * A container's master has acknowledged its end, or is not to hear of it, so its node may forget
   * it. That node may have left, and its handle been reused.
   */
  default void endDelivered(int node, int application, int attempt, long sequence) {}

  default void containerStarted(ContainerView container) {}

  /** The container is gone and its resources are free. Its node is still valid during the call. */
  default void containerCompleted(ContainerView container) {}

  /** The container's size, as charged, has changed. */
  default void containerResized(ContainerView container) {}

  /** The container is marked for preemption, to make room on its node for this application. */
  default void containerWarned(ContainerView container, int forApplication) {}

  /** The container is ordered stopped, to make room on its node for this application. */
  default void containerPreempted(ContainerView container, int forApplication) {}

  /** What frees on the node now goes to this application alone. */
  default void nodeReserved(int node, int application) {}

  default void nodeUnreserved(int node) {}

  /** The application has passed its queue's limits on running applications and masters. */
  default void applicationAdmitted(int application) {}

  /** The application has just asked for a container that no present node could ever hold. */
  default void askUnsatisfiable(int application) {}

  /** The policy threw while ranking or limiting, and is replaced until the next refresh. */
  default void policyFailed(Throwable cause) {}

  default void nodeSuspected(int node) {}

  /** A suspect node was heard again. */
  default void nodeRecovered(int node) {}

  /** A silent node was removed, after its containers completed. Its handle may now be reused. */
  default void nodeExpired(int node) {}

  /** The current attempt's master has been silent too long. Ending the attempt is up to you. */
  default void masterExpired(int application) {}
}
