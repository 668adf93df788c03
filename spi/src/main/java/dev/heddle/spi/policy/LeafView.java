package dev.heddle.spi.policy;

/** A leaf queue with its active users: those who are waiting for containers. */
public interface LeafView extends QueueView {
  /** The sum of their {@link Policy#userWeight}s. */
  double activeUserWeight();

  Amounts usedByActiveUsers();

  /**
   * The sum, over all its users, of each one's largest share of any counted resource. It exceeds
   * the leaf's own largest share when users need different resources most.
   */
  double userShares();
}
