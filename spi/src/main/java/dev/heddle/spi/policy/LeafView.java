package dev.heddle.spi.policy;

/** A leaf queue with its active users: those who are waiting for containers. */
public interface LeafView extends QueueView {
  /** The sum of their {@link Policy#userWeight}s. */
  double activeUserWeight();

  Amounts usedByActiveUsers();
}
