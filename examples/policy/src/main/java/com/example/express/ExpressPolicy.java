package com.example.express;

import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.ApplicationView;
import dev.heddle.spi.policy.Limit;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.QueueSpec;
import dev.heddle.spi.policy.QueueView;
import dev.heddle.spi.policy.Rank;
import java.util.List;

/**
 * An express lane: the queue {@code express} is always served before {@code default}, but may hold
 * only a part of the cluster's memory. In each, the application that holds least goes first.
 */
final class ExpressPolicy implements Policy {
  /** Queues are numbered depth first, from 0 for the root. */
  private static final int EXPRESS = 1;

  private final int percent;

  ExpressPolicy(int percent) {
    this.percent = percent;
  }

  @Override
  public QueueSpec queues() {
    return QueueSpec.parent("root", List.of(QueueSpec.leaf("express"), QueueSpec.leaf("default")));
  }

  @Override
  public void rankQueue(QueueView queue, Amounts clusterTotal, Rank rank) {
    rank.set(queue.index() == EXPRESS ? 0 : 1, 0);
  }

  @Override
  public void rankApplication(ApplicationView application, Amounts clusterTotal, Rank rank) {
    rank.set(application.used().get(Amounts.MEMORY), application.number());
  }

  @Override
  public void ceiling(QueueView queue, Amounts clusterTotal, long[] ceiling) {
    if (queue.index() == EXPRESS) {
      ceiling[Amounts.MEMORY] = clusterTotal.get(Amounts.MEMORY) * percent / 100;
    }
  }

  @Override
  public String remedy(
      Limit limit, QueueView queue, String user, Amounts needed, Amounts clusterTotal) {
    double enough = 100.0 * needed.get(Amounts.MEMORY) / clusterTotal.get(Amounts.MEMORY);
    return enough > 100
        ? "Add nodes: no value of %s would do.".formatted(ExpressProvider.PERCENT)
        : "Raise %s from %d to %.0f."
            .formatted(ExpressProvider.PERCENT, percent, Math.ceil(enough));
  }
}
