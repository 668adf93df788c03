package dev.heddle.core;

/**
 * Takes the events meant for an ApplicationMaster. Numbers rise from 1 in each attempt, with gaps.
 * Returning false leaves the event with the scheduler, to be drained again. Send no command from
 * inside a call.
 */
public interface NoticeSink {
  /** The flags say whether the grant lowered its ask's row for the node's host and rack. */
  boolean granted(long number, ContainerView container, boolean usedHostRow, boolean usedRackRow);

  /** The container's node is no longer valid here. */
  boolean completed(long number, ContainerView container);

  /** The container will be preempted after the policy's grace, unless it ends first. */
  default boolean warned(long number, ContainerView container) {
    return true;
  }

  /** A warning is withdrawn. */
  default boolean reprieved(long number, ContainerView container) {
    return true;
  }

  /** The container's node has applied its new size. */
  default boolean resized(long number, ContainerView container) {
    return true;
  }
}
