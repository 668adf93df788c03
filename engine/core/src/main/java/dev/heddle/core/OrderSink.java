package dev.heddle.core;

/** Takes the orders meant for a node. Send no command from inside a call. */
@FunctionalInterface
public interface OrderSink {
  /** Returning false leaves the order with the scheduler, to be drained again. */
  boolean stop(ContainerView container, StopReason reason);

  /** Follows only from {@link Scheduler#resize}. Answer with {@link Scheduler#containerResized}. */
  default boolean resize(ContainerView container, long[] size) {
    throw new UnsupportedOperationException("this owner of the scheduler resizes nothing");
  }
}
