package dev.heddle.spi.policy;

/** Where a policy writes an entry's place in line. */
public interface Rank {
  /**
   * The lowest {@code major} is served first, and among equals the lowest {@code minor}. Entries
   * equal in both are served in an unspecified but repeatable order.
   */
  void set(long major, long minor);
}
