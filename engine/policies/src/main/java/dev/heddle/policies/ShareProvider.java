package dev.heddle.policies;

import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.PolicyProvider;
import java.util.List;

/** Nested queues with guaranteed and maximum shares, from {@code capacity-scheduler.xml}. */
public final class ShareProvider implements PolicyProvider {
  @Override
  public String name() {
    return "share";
  }

  @Override
  public List<String> aliases() {
    return List.of(
        "org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler");
  }

  @Override
  public Policy create(PluginSettings settings) {
    return new SharePolicy(new ShareQueues(settings), Placement.read(settings));
  }
}
