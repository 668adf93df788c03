package dev.heddle.policies.capacity;

import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.contract.PolicyContract;
import dev.heddle.spi.policy.PolicyProvider;

class CapacityContractTest extends PolicyContract {
  @Override
  protected PolicyProvider provider() {
    return new CapacityProvider();
  }

  @Override
  protected PluginSettings settings() {
    return new Lines(
        """
        yarn.resourcemanager.scheduler.monitor.enable=true
        user.max-parallel-apps=5
        root.queues=default,a,spare
        root.default.capacity=25;root.default.minimum-user-limit-percent=20
        root.default.maximum-allocation-mb=2048;root.default.max-parallel-apps=3
        root.a.capacity=75;root.a.maximum-capacity=80;root.a.queues=x,y
        root.a.auto-queue-creation-v2.enabled=true
        root.a.x.capacity=1w;root.a.x.disable_preemption=true
        root.a.y.capacity=3w;root.a.y.ordering-policy=fair
        """);
  }
}
