package dev.heddle.policies.capacity;

import dev.heddle.policies.WaterFill;
import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.QueueDemand;
import java.util.Arrays;
import java.util.List;

/**
 * Shares one resource out from the root down, in proportion to the guarantees. What is asked for is
 * met first. What is then left goes to the active queues, where it sizes the masters' limit.
 */
final class Entitlements {
  private final Allotments allotments;
  private final Preemption preemption;
  private final int resource;

  // By queue index. Each is at most the next.
  private final double[] untouchable;
  private final double[] wanted;
  private final double[] usable;

  private Entitlements(Allotments allotments, Preemption preemption, int resource) {
    this.allotments = allotments;
    this.preemption = preemption;
    this.resource = resource;
    int queues = allotments.layout.queues.size();
    untouchable = new double[queues];
    wanted = new double[queues];
    usable = new double[queues];
  }

  static void give(QueueDemand root, Amounts total, Allotments allotments, Preemption preemption) {
    for (int resource = 0; resource < total.size(); resource++) {
      Entitlements entitlements = new Entitlements(allotments, preemption, resource);
      entitlements.measure(root);
      entitlements.share(root, Math.min((double) total.get(resource), entitlements.usable[0]));
    }
  }

  private void measure(QueueDemand queue) {
    int index = queue.index();
    double most = allotments.maximum[index][resource];
    if (allotments.layout.queues.get(index).leaf != null) {
      double used = (double) queue.used().get(resource);
      untouchable[index] = preemption.enabled() && isSafe(queue) ? used : 0;
      wanted[index] = used + (double) queue.waiting().get(resource);
      if (preemption.enabled() && !preemption.balances()) {
        wanted[index] =
            Math.min(wanted[index], Math.max(used, allotments.guaranteed[index][resource]));
      }
      usable[index] = queue.isActive() ? most : 0;
    }
    for (QueueDemand child : queue.children()) {
      measure(child);
      untouchable[index] += untouchable[child.index()];
      wanted[index] += wanted[child.index()];
      usable[index] += usable[child.index()];
    }
    wanted[index] = Math.max(untouchable[index], Math.min(wanted[index], most));
    usable[index] = Math.max(wanted[index], Math.min(usable[index], most));
  }

  private boolean isSafe(QueueDemand leaf) {
    double guarantee = allotments.steps(allotments.guaranteed[leaf.index()]);
    return !allotments.layout.queues.get(leaf.index()).preemptable
        || allotments.steps(leaf.used())
            <= guarantee * (1 + preemption.deadZone()) + Allotments.SLACK;
  }

  private void share(QueueDemand queue, double amount) {
    if (allotments.layout.queues.get(queue.index()).leaf != null) {
      queue.entitle(resource, (long) (amount + Allotments.SLACK));
      return;
    }
    List<? extends QueueDemand> children = queue.children();
    double[] guarantees =
        children.stream()
            .mapToDouble(child -> allotments.guaranteed[child.index()][resource])
            .toArray();
    double[] unguaranteed =
        Arrays.stream(guarantees).map(guarantee -> guarantee > 0 ? 0 : 1).toArray();
    double[] shares = pick(children, untouchable);
    for (double[] caps : List.of(pick(children, wanted), pick(children, usable))) {
      shares = WaterFill.share(amount, guarantees, shares, caps);
      shares = WaterFill.share(amount, unguaranteed, shares, caps);
    }
    for (int i = 0; i < shares.length; i++) {
      share(children.get(i), shares[i]);
    }
  }

  private static double[] pick(List<? extends QueueDemand> queues, double[] byIndex) {
    return queues.stream().mapToDouble(queue -> byIndex[queue.index()]).toArray();
  }
}
