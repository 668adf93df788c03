package com.example.push;

import dev.heddle.spi.shuffle.ConsumerContext;
import dev.heddle.spi.shuffle.ShuffleConsumer;
import dev.heddle.spi.shuffle.ShuffleCoordinator;
import dev.heddle.spi.shuffle.ShuffleJob;
import dev.heddle.spi.shuffle.ShuffleProvider;
import dev.heddle.spi.shuffle.ShuffleWriter;
import dev.heddle.spi.shuffle.WriterContext;

/**
 * A shuffle in which each map sends each partition to the node on which its reducer should run. It
 * is written to be read: it opens every map's piece at once, and it retries nothing.
 */
public final class PushShuffle implements ShuffleProvider {
  @Override
  public String name() {
    return "push";
  }

  @Override
  public String service() {
    return PushService.NAME;
  }

  @Override
  public ShuffleCoordinator coordinator(ShuffleJob job) {
    return new PushCoordinator();
  }

  @Override
  public ShuffleWriter writer(WriterContext context) {
    return new PushWriter(context);
  }

  @Override
  public ShuffleConsumer consumer(ConsumerContext context) {
    return new PushConsumer(context);
  }
}
