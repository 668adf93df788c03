package dev.heddle.policies.fair;

import dev.heddle.policies.WaterFill;
import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.QueueDemand;
import java.util.ArrayList;
import java.util.List;

/**
 * Hadoop's instantaneous fair shares: each queue's part is divided among those of its children that
 * have applications, by weight, within their minimums and maximums, however little they ask for.
 */
final class FairShares {
  private final FairQueue[] queues;
  private final Amounts total;

  private FairShares(FairQueue[] queues, Amounts total) {
    this.queues = queues;
    this.total = total;
  }

  /** Entitles the leaves. {@code queues} is by index. */
  static void entitle(FairQueue[] queues, QueueDemand root, Amounts total) {
    FairShares shares = new FairShares(queues, total);
    for (int resource = 0; resource < total.size(); resource++) {
      long whole = Math.min(total.get(resource), queues[root.index()].ceiling(resource, total));
      shares.divide(root, resource, (double) whole);
    }
  }

  private void divide(QueueDemand demand, int resource, double amount) {
    FairQueue queue = queues[demand.index()];
    if (queue.leaf) {
      demand.entitle(resource, (long) (amount + Quota.ROUNDING_SLACK));
      return;
    }
    List<QueueDemand> active = new ArrayList<>();
    for (QueueDemand child : demand.children()) {
      if (child.isActive()) {
        active.add(child);
      }
    }
    double[] weights = new double[active.size()];
    double[] minimums = new double[active.size()];
    double[] caps = new double[active.size()];
    for (int i = 0; i < caps.length; i++) {
      FairQueue child = queues[active.get(i).index()];
      weights[i] = child.weight;
      minimums[i] = (double) child.minimum.of(resource, total);
      caps[i] = (double) child.ceiling(resource, total);
    }
    // Where only memory is shared, no other resource may make a child look over its share.
    boolean shared = resource == Amounts.MEMORY || queue.order == Order.DRF;
    double[] parts = shared ? WaterFill.share(amount, weights, minimums, caps) : caps;
    for (int i = 0; i < parts.length; i++) {
      divide(active.get(i), resource, Math.min(amount, parts[i]));
    }
  }
}
