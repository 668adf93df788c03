package dev.heddle.shuffle;

import dev.heddle.shuffle.serve.Layout;

/** Serves the output of Heddle's maps. Its service data is the job's secret. */
public final class ShuffleService extends NodeService {
  static final String NAME = "heddle_shuffle";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  Layout layout() {
    return Layout.HEDDLE;
  }

  @Override
  String portKey() {
    return "heddle.shuffle.port";
  }

  @Override
  byte[] secret(byte[] serviceData) {
    return serviceData;
  }
}
