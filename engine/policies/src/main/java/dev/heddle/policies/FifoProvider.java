package dev.heddle.policies;

import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.ApplicationView;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.PolicyProvider;
import dev.heddle.spi.policy.QueueSpec;
import dev.heddle.spi.policy.QueueView;
import dev.heddle.spi.policy.Rank;
import java.time.Duration;
import java.util.List;

/** One queue, {@code default}, served by priority and then in order of submission. */
public final class FifoProvider implements PolicyProvider {
  @Override
  public String name() {
    return "fifo";
  }

  @Override
  public List<String> aliases() {
    return List.of("org.apache.hadoop.yarn.server.resourcemanager.scheduler.fifo.FifoScheduler");
  }

  @Override
  public Policy create(PluginSettings settings) {
    Placement placement = Placement.read(settings);
    return new Fifo(placement.hostWait(), placement.rackWait(), placement.packs());
  }

  private record Fifo(
      @Override Duration hostWait, @Override Duration rackWait, @Override boolean packs)
      implements Policy {
    @Override
    public QueueSpec queues() {
      return QueueSpec.builder("root")
          .guaranteedShare(1)
          .children(List.of(QueueSpec.builder("default").guaranteedShare(1).build()))
          .build();
    }

    @Override
    public void rankQueue(QueueView queue, Amounts clusterTotal, Rank rank) {
      rank.set(0, 0);
    }

    @Override
    public void rankApplication(ApplicationView application, Amounts clusterTotal, Rank rank) {
      rank.set(-(long) application.priority(), application.number());
    }
  }
}
