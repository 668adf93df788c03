package dev.heddle.core;

/** Takes the orders meant for a node. Send no command from inside a call. */
@FunctionalInterface
public interface OrderSink {
  /** Returning false leaves the order with the scheduler, to be drained again. */
  boolean stop(ContainerView container, StopReason reason);
}
