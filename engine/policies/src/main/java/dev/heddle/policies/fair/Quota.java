package dev.heddle.policies.fair;

import dev.heddle.spi.policy.Amounts;
import java.util.Arrays;

/** An amount of each resource, either fixed or as a fraction of the cluster. */
final class Quota {
  /** Keeps a product such as 0.29 * 100 from being rounded down to 28. */
  static final double ROUNDING_SLACK = 1e-6;

  private static final double FIXED = -1;

  static final Quota NONE = new Quota(0, 0);
  static final Quota UNLIMITED = new Quota(0, Long.MAX_VALUE);

  private final long[] amounts;
  private final double[] fractions;
  private final long unlisted;

  /** Starts with the same amount of every resource. */
  Quota(int resources, long unlisted) {
    this.amounts = new long[resources];
    this.fractions = new double[resources];
    this.unlisted = unlisted;
    Arrays.fill(amounts, unlisted);
    Arrays.fill(fractions, FIXED);
  }

  void setAmount(int resource, long amount) {
    amounts[resource] = amount;
    fractions[resource] = FIXED;
  }

  void setFraction(int resource, double fraction) {
    amounts[resource] = unlisted;
    fractions[resource] = fraction;
  }

  long of(int resource, Amounts total) {
    return isFraction(resource)
        ? (long) (fractions[resource] * total.get(resource) + ROUNDING_SLACK)
        : fixed(resource);
  }

  /** The amount where it is fixed; where it is a fraction, that of an unlisted resource. */
  long fixed(int resource) {
    return resource < amounts.length ? amounts[resource] : unlisted;
  }

  boolean isFraction(int resource) {
    return resource < fractions.length && fractions[resource] != FIXED;
  }

  float percent(int resource) {
    return (float) (fractions[resource] * 100);
  }

  boolean hasFractions() {
    return Arrays.stream(fractions).anyMatch(fraction -> fraction != FIXED);
  }
}
