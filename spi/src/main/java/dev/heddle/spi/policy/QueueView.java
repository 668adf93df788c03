package dev.heddle.spi.policy;

/** A queue's part of one label's nodes, as a policy sees it. */
public interface QueueView {
  /**
   * The queue's position in a depth-first walk of the latest {@link Policy#queues()}, parents
   * first, from 0 for the root. Use it to index your own arrays.
   */
  int index();

  /** The full name, such as {@code root.research.batch}. */
  String path();

  /** The node label, or the empty string for nodes that have none. */
  default String label() {
    return "";
  }

  /** What the containers in and below this queue hold, with the room that is reserved for them. */
  Amounts used();
}
