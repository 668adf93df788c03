package dev.heddle.policies.fair;

import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.PolicyProvider;
import java.util.List;
import java.util.OptionalLong;

/** Weighted queues with minimum and maximum shares, from {@code fair-scheduler.xml}. */
public final class FairProvider implements PolicyProvider {
  static final String PREFIX = "yarn.scheduler.fair.";

  @Override
  public String name() {
    return "fair";
  }

  @Override
  public List<String> aliases() {
    return List.of("org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler");
  }

  @Override
  public OptionalLong defaultIncrement(int resource) {
    return OptionalLong.of(resource == Amounts.MEMORY ? 1024 : 1);
  }

  @Override
  public Policy create(PluginSettings settings) {
    return new FairPolicy(Allocations.read(settings), FairOptions.read(settings));
  }

  static List<String> resourceNames(PluginSettings settings) {
    return settings.resources().stream().map(PluginSettings.Resource::name).toList();
  }
}
