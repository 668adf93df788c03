package dev.heddle.simulator.faults;

import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.ApplicationView;
import dev.heddle.spi.policy.LeafView;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.QueueDemand;
import dev.heddle.spi.policy.QueueSpec;
import dev.heddle.spi.policy.QueueView;
import dev.heddle.spi.policy.Rank;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/** Answers every question at random, with extremes, and never the same way twice. */
final class NonsensePolicy implements Policy {
  private static final long[] AMOUNTS = {Long.MIN_VALUE, -1, 0, 3, 9_000, 1L << 50, Long.MAX_VALUE};
  private static final double[] SHARES = {Double.NaN, -1, 0, 0.3, 7, Double.POSITIVE_INFINITY};

  private final Random random;

  NonsensePolicy(Random random) {
    this.random = random;
  }

  @Override
  public QueueSpec queues() {
    QueueSpec p = QueueSpec.parent("p", List.of(QueueSpec.leaf("b"), QueueSpec.leaf("c")));
    return QueueSpec.parent("root", List.of(QueueSpec.leaf("a"), p));
  }

  @Override
  public void rankQueue(QueueView queue, Amounts clusterTotal, Rank rank) {
    rank.set(amount(), amount());
  }

  @Override
  public void rankApplication(ApplicationView application, Amounts clusterTotal, Rank rank) {
    if (random.nextBoolean()) {
      rank.set(amount(), amount());
    }
  }

  @Override
  public void ceiling(QueueView queue, Amounts clusterTotal, long[] ceiling) {
    if (random.nextInt(4) == 0) {
      Arrays.setAll(ceiling, type -> amount());
    }
  }

  @Override
  public double userLimit(LeafView leaf, Amounts clusterTotal) {
    return SHARES[random.nextInt(SHARES.length)];
  }

  @Override
  public double userWeight(String path, String user) {
    return SHARES[random.nextInt(SHARES.length)];
  }

  @Override
  public void entitle(QueueDemand queue, Amounts clusterTotal) {
    queue.entitle(0, amount());
    queue.entitle(1, amount());
    queue.children().forEach(child -> entitle(child, clusterTotal));
  }

  @Override
  public Optional<Duration> preemptionGrace() {
    return Optional.of(Duration.ofSeconds(1));
  }

  @Override
  public Optional<Duration> preemptAfter(QueueView leaf, Amounts total, Amounts entitlement) {
    return Optional.of(Duration.ofSeconds(amount()));
  }

  private long amount() {
    return AMOUNTS[random.nextInt(AMOUNTS.length)];
  }
}
