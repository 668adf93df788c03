package com.example.simple;

import dev.heddle.spi.sort.Collector;
import dev.heddle.spi.sort.CollectorContext;
import dev.heddle.spi.sort.CollectorProvider;

/** A job chooses this with {@code -D heddle.mapreduce.collector=simple}. */
public final class SimpleProvider implements CollectorProvider {
  @Override
  public String name() {
    return "simple";
  }

  @Override
  public Collector open(CollectorContext context) {
    return new SimpleCollector(context);
  }
}
