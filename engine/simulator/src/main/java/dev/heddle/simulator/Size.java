package dev.heddle.simulator;

import java.util.function.IntToLongFunction;

/** What a node has, or what a container needs. */
record Size(long memoryMb, long vcores, long gpus) {
  static final Size ZERO = new Size(0, 0, 0);

  /** The number of resources, which {@link #get} counts from 0. */
  static final int RESOURCES = 3;

  static Size of(IntToLongFunction amounts) {
    return new Size(amounts.applyAsLong(0), amounts.applyAsLong(1), amounts.applyAsLong(2));
  }

  long get(int resource) {
    return switch (resource) {
      case 0 -> memoryMb;
      case 1 -> vcores;
      case 2 -> gpus;
      default -> throw new IndexOutOfBoundsException(resource);
    };
  }

  Size plus(Size other) {
    return new Size(memoryMb + other.memoryMb, vcores + other.vcores, gpus + other.gpus);
  }

  Size minus(Size other) {
    return new Size(memoryMb - other.memoryMb, vcores - other.vcores, gpus - other.gpus);
  }

  /** The larger amount of each resource. */
  Size max(Size other) {
    return new Size(
        Math.max(memoryMb, other.memoryMb),
        Math.max(vcores, other.vcores),
        Math.max(gpus, other.gpus));
  }

  boolean fitsIn(Size room) {
    return memoryMb <= room.memoryMb && vcores <= room.vcores && gpus <= room.gpus;
  }

  @Override
  public String toString() {
    return Words.number(memoryMb)
        + " MB"
        + (gpus == 0 ? " and " : ", ")
        + Words.count(vcores, "vcore")
        + (gpus == 0 ? "" : " and " + Words.count(gpus, "GPU"));
  }
}
