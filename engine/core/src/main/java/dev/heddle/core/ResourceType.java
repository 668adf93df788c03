package dev.heddle.core;

/** A countable resource, and the amounts of it that one container may have. */
public record ResourceType(String name, long minimum, long increment, long maximum) {
  public ResourceType {
    if (minimum < 0 || increment < 1 || maximum < minimum) {
      throw new IllegalArgumentException(
          "%s: minimum %d, increment %d and maximum %d allow no container"
              .formatted(name, minimum, increment, maximum));
    }
    maximum = Math.min(maximum, Limits.AMOUNT);
    minimum = Math.min(minimum, maximum);
    increment = Math.min(increment, Limits.AMOUNT);
  }

  /**
   * Returns what a container that asks for this amount gets.
   *
   * @throws RefusedException if the amount is negative or above the maximum
   */
  public long normalize(long amount) {
    if (amount < 0) {
      throw new RefusedException("requested %s %d is negative".formatted(name, amount));
    }
    if (amount > maximum) {
      throw new RefusedException(
          "requested %s %d is above the maximum allocation of %d; ask for less or raise %s"
              .formatted(name, amount, maximum, maximumSetting()));
    }
    if (amount <= minimum) {
      return minimum;
    }
    long above = amount + increment - 1;
    // Division is slow, and increments are nearly always powers of two.
    boolean powerOfTwo = Long.bitCount(increment) == 1;
    return Math.min(maximum, powerOfTwo ? above & -increment : above / increment * increment);
  }

  private String maximumSetting() {
    return switch (name) {
      case "memory-mb" -> "yarn.scheduler.maximum-allocation-mb";
      case "vcores" -> "yarn.scheduler.maximum-allocation-vcores";
      default -> "yarn.resource-types." + name + ".maximum-allocation";
    };
  }
}
