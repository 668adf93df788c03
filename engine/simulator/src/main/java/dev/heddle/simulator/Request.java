package dev.heddle.simulator;

import java.util.List;

/**
 * One container that a trace asks for.
 *
 * @param gpuModels the models that its node may have, each once; empty for any node
 */
record Request(String name, long arrivalMillis, long runMillis, Size size, List<String> gpuModels) {
  Request arrivingAt(long millis) {
    return new Request(name, millis, runMillis, size, gpuModels);
  }

  Request sized(Size newSize) {
    return new Request(name, arrivalMillis, runMillis, newSize, gpuModels);
  }

  Request onAnyModel() {
    return new Request(name, arrivalMillis, runMillis, size, List.of());
  }

  boolean mayRunOn(Node node) {
    return gpuModels.isEmpty() || gpuModels.contains(node.gpuModel());
  }
}
