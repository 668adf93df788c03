package dev.heddle.core;

/**
 * How long the scheduler waits, in milliseconds, or {@link #NEVER}.
 *
 * @param nodeSuspect silence after which a node gets no new containers
 * @param nodeExpiry silence after which a node is lost
 * @param masterExpiry silence after which an ApplicationMaster is given up
 * @param unstartedExpiry time for which a granted container may stay unstarted
 */
public record Timeouts(long nodeSuspect, long nodeExpiry, long masterExpiry, long unstartedExpiry) {
  public static final long NEVER = Long.MAX_VALUE;
  public static final Timeouts NONE = new Timeouts(NEVER, NEVER, NEVER, NEVER);

  public Timeouts {
    if (nodeSuspect <= 0 || nodeExpiry <= 0 || masterExpiry <= 0 || unstartedExpiry <= 0) {
      throw new IllegalArgumentException("timeouts must be positive");
    }
    nodeSuspect = Math.min(nodeSuspect, nodeExpiry);
  }

  /** A node is suspect once its second missed heartbeat is a quarter of an interval late. */
  public static long suspectAfter(long heartbeatInterval) {
    return heartbeatInterval * 9 / 4;
  }

  static long after(long time, long delay) {
    return delay > NEVER - time ? NEVER : time + delay;
  }
}
