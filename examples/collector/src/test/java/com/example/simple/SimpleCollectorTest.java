package com.example.simple;

import dev.heddle.spi.contract.CollectorContract;
import dev.heddle.spi.sort.CollectorProvider;

class SimpleCollectorTest extends CollectorContract {
  @Override
  protected CollectorProvider provider() {
    return new SimpleProvider();
  }
}
