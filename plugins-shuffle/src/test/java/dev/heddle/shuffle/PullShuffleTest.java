package dev.heddle.shuffle;

import dev.heddle.shuffle.format.Wire;
import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.contract.ShuffleContract;
import dev.heddle.spi.service.AuxiliaryService;
import dev.heddle.spi.shuffle.ShuffleProvider;

class PullShuffleTest extends ShuffleContract {
  @Override
  protected ShuffleProvider newProvider() {
    return new PullShuffle();
  }

  @Override
  protected AuxiliaryService newService() {
    return new ShuffleService();
  }

  @Override
  protected int port(byte[] metadata) {
    return Wire.port(metadata);
  }

  @Override
  protected PluginSettings settings() {
    return ShuffleTestBase.settings(
        ShuffleTestBase.READ_TIMEOUT + "=4000", ShuffleTestBase.NO_RETRY);
  }
}
