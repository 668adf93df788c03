package dev.heddle.spi.policy;

/** A queue, as a policy sees it. */
public interface QueueView {
  /**
   * The queue's position in a depth-first walk of {@link Policy#queues()}, parents first, from 0
   * for the root. Use it to index your own arrays.
   */
  int index();

  /** The full name, such as {@code root.research.batch}. */
  String path();

  /** What the containers in and below this queue hold. */
  Amounts used();
}
