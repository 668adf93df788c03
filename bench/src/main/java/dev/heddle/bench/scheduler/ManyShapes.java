package dev.heddle.bench.scheduler;

import dev.heddle.core.ResourceType;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** A backlog of 1,000 different sizes. A fifth of them need GPUs, which every fourth node has. */
final class ManyShapes extends SteadyBacklog {
  private static final int SHAPES = 1_000;
  private static final int GPUS = 8;
  private static final int STEP_MB = 32;
  private static final List<ResourceType> TYPES =
      List.of(
          new ResourceType("memory-mb", 512, STEP_MB, Workload.NODE_MB),
          PLAIN_TYPES.get(1),
          new ResourceType("yarn.io/gpu", 0, 1, GPUS));

  private final long[][] sizes = new long[SHAPES][];

  ManyShapes(int nodes, boolean fair) throws IOException {
    super(Workload.hard(nodes), fair, TYPES, Map.of("yarn.resource-types", "yarn.io/gpu"));
    for (int shape = 0; shape < SHAPES; shape++) {
      long gpus = shape % 5 == 0 ? 1 << (shape / 5 % 3) : 0;
      sizes[shape] = new long[] {512 + shape / 4 * STEP_MB, 1 + shape % 4, gpus};
    }
  }

  @Override
  long[] capacity(int node) {
    return new long[] {Workload.NODE_MB, Workload.NODE_VCORES, node % 4 == 0 ? GPUS : 0};
  }

  /** The multiplier is prime to the number of sizes, so all of them are used. */
  @Override
  long[] size(int application, int priority) {
    return sizes[(application + priority * 201) * 37 % SHAPES];
  }
}
