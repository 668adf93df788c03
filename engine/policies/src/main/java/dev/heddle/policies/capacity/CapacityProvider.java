package dev.heddle.policies.capacity;

import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.PolicyProvider;
import java.util.List;

/** Nested queues, each with a guaranteed and a maximum share of the cluster. */
public final class CapacityProvider implements PolicyProvider {
  @Override
  public String name() {
    return "capacity";
  }

  @Override
  public List<String> aliases() {
    return List.of(
        "org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler");
  }

  @Override
  public Policy create(PluginSettings settings) {
    Source source = new Source(settings);
    Policy policy = new CapacityPolicy(source);
    source.finishLoading();
    return policy;
  }
}
