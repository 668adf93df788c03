package dev.heddle.core;

import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.ApplicationView;
import dev.heddle.spi.policy.LeafView;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.QueueSpec;
import dev.heddle.spi.policy.QueueView;
import dev.heddle.spi.policy.Rank;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** A random queue tree whose ranks jump about with use and with the cluster's size. */
final class ScrambledPolicy implements Policy {
  final List<String> leaves = new ArrayList<>();
  final long hostWaitMillis;
  final long rackWaitMillis;

  /** The total that the scheduler last showed. */
  final long[] frozen;

  private final Map<String, Integer> maximumPercent = new HashMap<>();
  private final boolean limitsUsers;
  private final QueueSpec root;

  ScrambledPolicy(Random random, int types) {
    frozen = new long[types];
    hostWaitMillis = random.nextInt(3) * 500L;
    rackWaitMillis = random.nextInt(3) * 700L;
    limitsUsers = random.nextBoolean();
    root = grow(random, "root", "root", random.nextInt(4));
  }

  private QueueSpec grow(Random random, String name, String path, int levels) {
    if (random.nextInt(3) == 0) {
      maximumPercent.put(path, 15 + random.nextInt(80));
    }
    List<QueueSpec> children = new ArrayList<>();
    for (int i = levels == 0 ? 0 : 1 + random.nextInt(3); i > 0; i--) {
      children.add(grow(random, "q" + i, path + ".q" + i, random.nextInt(levels)));
    }
    if (children.isEmpty()) {
      leaves.add(path);
    }
    return children.isEmpty() ? QueueSpec.leaf(name) : QueueSpec.parent(name, children);
  }

  long major(Object entry, long memoryUsed) {
    return Math.floorMod(entry.hashCode() * 31L + memoryUsed * 7 + frozen[0], 5L) - 2;
  }

  long limit(String queue, int type) {
    Integer percent = maximumPercent.get(queue);
    return percent == null ? Long.MAX_VALUE : frozen[type] * percent / 100;
  }

  /** Like Hadoop's, it rises with what the waiting users hold and falls with their number. */
  double userLimit(double activeWeight, long memoryOfActiveUsers) {
    return limitsUsers
        ? (0.1037 + memoryOfActiveUsers / (frozen[0] + 1.0)) / Math.max(1, activeWeight)
        : Double.POSITIVE_INFINITY;
  }

  @Override
  public double userLimit(LeafView leaf, Amounts clusterTotal) {
    Arrays.setAll(frozen, clusterTotal::get);
    return userLimit(leaf.activeUserWeight(), leaf.usedByActiveUsers().get(0));
  }

  @Override
  public double userWeight(String path, String user) {
    return user.equals("u0") ? 1.5 : 1;
  }

  @Override
  public QueueSpec queues() {
    return root;
  }

  @Override
  public void rankQueue(QueueView queue, Amounts clusterTotal, Rank rank) {
    rank.set(major(queue.path(), queue.used().get(0)), queue.path().hashCode());
  }

  @Override
  public void rankApplication(ApplicationView application, Amounts clusterTotal, Rank rank) {
    Arrays.setAll(frozen, clusterTotal::get);
    rank.set(major(application.number(), application.used().get(0)), application.number());
  }

  @Override
  public void ceiling(QueueView queue, Amounts clusterTotal, long[] ceiling) {
    Arrays.setAll(frozen, clusterTotal::get);
    Arrays.setAll(ceiling, type -> limit(queue.path(), type));
  }

  @Override
  public Duration hostWait() {
    return Duration.ofMillis(hostWaitMillis);
  }

  @Override
  public Duration rackWait() {
    return Duration.ofMillis(rackWaitMillis);
  }
}
