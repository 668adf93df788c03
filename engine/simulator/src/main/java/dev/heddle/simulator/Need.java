package dev.heddle.simulator;

import java.util.List;

/**
 * What a container asks of the scheduler.
 *
 * @param gpuModels the models that its node may have, each once; empty for any node
 * @param host the one that it prefers, as {@code /rack/name} or a bare name; empty for none
 * @param gang whether all that are asked for together must start together
 */
record Need(Size size, int priority, List<String> gpuModels, String host, boolean gang) {
  static Need of(Size size) {
    return new Need(size, 0, List.of(), "", false);
  }

  Need onModels(List<String> models) {
    return new Need(size, priority, models, host, gang);
  }

  Need near(String preferred) {
    return new Need(size, priority, gpuModels, preferred, gang);
  }

  boolean mayRunOn(Node node) {
    return gpuModels.isEmpty() || gpuModels.contains(node.gpuModel());
  }
}
