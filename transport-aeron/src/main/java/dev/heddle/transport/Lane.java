package dev.heddle.transport;

/** One way from a sender to a hub, and back. */
interface Lane extends Batch.Wire {
  boolean isConnected();

  /** Hands over the frames that have arrived. Returns the work done. */
  int poll();

  void hangUp();
}
