package dev.heddle.policies;

import dev.heddle.policies.ShareQueues.Share;
import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.ApplicationView;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.QueueSpec;
import dev.heddle.spi.policy.QueueView;
import dev.heddle.spi.policy.Rank;
import java.time.Duration;

/**
 * Serves the queue that uses the least of its guarantee, measuring use by the resource of which it
 * holds the largest share. Queues with no guarantee get what the others leave.
 */
final class SharePolicy implements Policy {
  /** Keeps a product such as 0.29 * 100 from being rounded down to 28. */
  private static final double ROUNDING_SLACK = 1e-6;

  private final QueueSpec root;
  private final Share[] shares;
  private final Placement wait;

  SharePolicy(ShareQueues queues, Placement wait) {
    this.root = queues.root;
    this.shares = queues.shares.toArray(Share[]::new);
    this.wait = wait;
  }

  @Override
  public QueueSpec queues() {
    return root;
  }

  @Override
  public void rankQueue(QueueView queue, Amounts clusterTotal, Rank rank) {
    double used = dominantShare(queue.used(), clusterTotal);
    double guaranteed = shares[queue.index()].guaranteed();
    if (guaranteed > 0) {
      rank.set(ordered(used / guaranteed), queue.index());
    } else {
      rank.set(Long.MAX_VALUE, ordered(used));
    }
  }

  @Override
  public void rankApplication(ApplicationView application, Amounts clusterTotal, Rank rank) {
    long major = -(long) application.priority();
    if (shares[application.queue().index()].fairOrder()) {
      float used = (float) dominantShare(application.used(), clusterTotal);
      major = ((long) ~application.priority() << 32) | Float.floatToRawIntBits(used);
    }
    rank.set(major, application.number());
  }

  @Override
  public void ceiling(QueueView queue, Amounts clusterTotal, long[] ceiling) {
    double maximum = shares[queue.index()].maximum();
    for (int type = 0; maximum < 1 && type < ceiling.length; type++) {
      ceiling[type] = (long) (maximum * clusterTotal.get(type) + ROUNDING_SLACK);
    }
  }

  @Override
  public Duration hostWait() {
    return wait.hostWait();
  }

  @Override
  public Duration rackWait() {
    return wait.rackWait();
  }

  private static double dominantShare(Amounts used, Amounts total) {
    long dominant = 0;
    for (int type = 0; type < total.size(); type++) {
      long whole = total.get(type);
      dominant = Math.max(dominant, whole == 0 ? 0 : ordered((double) used.get(type) / whole));
    }
    return Double.longBitsToDouble(dominant);
  }

  /** The bits of doubles that are not negative sort as the doubles do. */
  private static long ordered(double value) {
    return Double.doubleToRawLongBits(value);
  }
}
