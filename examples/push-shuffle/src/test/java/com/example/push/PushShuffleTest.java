package com.example.push;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.contract.ShuffleContract;
import dev.heddle.spi.service.AuxiliaryService;
import dev.heddle.spi.shuffle.ShuffleProvider;
import java.util.Map;
import java.util.Optional;

class PushShuffleTest extends ShuffleContract {
  @Override
  protected ShuffleProvider newProvider() {
    return new PushShuffle();
  }

  @Override
  protected AuxiliaryService newService() {
    return new PushService();
  }

  @Override
  protected int port(byte[] metadata) {
    return Integer.parseInt(new String(metadata, UTF_8));
  }

  @Override
  protected PluginSettings settings() {
    return key -> Optional.ofNullable(Map.of("push.timeout-ms", "4000").get(key));
  }
}
