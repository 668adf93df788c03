package dev.heddle.core;

/**
 * Hears what the scheduler does, in the middle of a command. It must not send a command from inside
 * a call: note the event, and act when the command has returned.
 */
public interface SchedulerListener {
  /** Every grant. An ApplicationMaster's container is announced here alone. */
  default void containerGranted(ContainerView container) {}

  default void containerStarted(ContainerView container) {}

  /** The container is gone and its resources are free. Its node is still valid during the call. */
  default void containerCompleted(ContainerView container) {}

  default void nodeSuspected(int node) {}

  /** A suspect node was heard again. */
  default void nodeRecovered(int node) {}

  /** A silent node was removed, after its containers completed. Its handle may now be reused. */
  default void nodeExpired(int node) {}

  /** The current attempt's master has been silent too long. Ending the attempt is up to you. */
  default void masterExpired(int application) {}
}
