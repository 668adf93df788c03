package dev.heddle.bench.scheduler;

import java.util.SplittableRandom;

/** Seeded random numbers below a bound, without the division that would show in the figures. */
final class Dice {
  private final SplittableRandom random;

  Dice(long seed) {
    random = new SplittableRandom(seed);
  }

  int below(int bound) {
    return (int) ((Integer.toUnsignedLong(random.nextInt()) * bound) >>> Integer.SIZE);
  }
}
