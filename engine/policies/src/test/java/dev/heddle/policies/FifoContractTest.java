package dev.heddle.policies;

import dev.heddle.spi.contract.PolicyContract;
import dev.heddle.spi.policy.PolicyProvider;

class FifoContractTest extends PolicyContract {
  @Override
  protected PolicyProvider provider() {
    return new FifoProvider();
  }
}
