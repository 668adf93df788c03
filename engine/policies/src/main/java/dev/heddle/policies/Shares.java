package dev.heddle.policies;

import dev.heddle.spi.policy.Amounts;

/** Measures use as one number, without allocating. */
public final class Shares {
  private Shares() {}

  /**
   * The largest fraction of the total that is used of any resource. One of which the cluster has
   * none is left out.
   *
   * @param countsVcores false to leave vcores out too
   */
  public static double dominant(Amounts used, Amounts total, boolean countsVcores) {
    // Compares fractions by cross-multiplying, so that there is one division in all.
    double part = 0;
    double whole = 1;
    for (int resource = 0, size = total.size(); resource < size; resource++) {
      if (countsVcores || resource != Amounts.VCORES) {
        double otherPart = (double) used.get(resource);
        double otherWhole = (double) total.get(resource);
        if (otherWhole > 0 && otherPart * whole > part * otherWhole) {
          part = otherPart;
          whole = otherWhole;
        }
      }
    }
    return part / whole;
  }

  /** A rank that sorts as the value does, which must not be negative. */
  public static long ordered(double value) {
    return Double.doubleToRawLongBits(value);
  }
}
