package dev.heddle.transport;

/** What a node or a master hears from the hub. Any callback may send. */
@FunctionalInterface
public interface LinkListener {
  /** The next message, valid only during the call. */
  void onMessage(Message message);

  /**
   * The hub no longer knows this sender: it restarted, or dropped it. Messages not yet acknowledged
   * may or may not have arrived, and have been discarded. What is sent from now on starts a new
   * incarnation, so register again.
   */
  default void onReset() {}

  /** The link takes messages again, after it said that it would not. */
  default void onWritable() {}

  /** The status changed. */
  default void onStatus(LinkStatus status) {}
}
