package com.example.express;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.heddle.spi.contract.PolicyContract;
import dev.heddle.spi.contract.Views;
import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.PolicyProvider;
import org.junit.jupiter.api.Test;

class ExpressPolicyTest extends PolicyContract {
  @Override
  protected PolicyProvider provider() {
    return new ExpressProvider();
  }

  @Test
  void theLaneIsAQuarterOfTheMemoryByDefault() {
    Policy policy = provider().create(settings());
    long[] ceiling = {Long.MAX_VALUE, Long.MAX_VALUE};
    policy.ceiling(Views.queues(policy, 2).get("root.express"), Views.amounts(8192, 8), ceiling);
    assertEquals(2048, ceiling[Amounts.MEMORY]);
  }
}
