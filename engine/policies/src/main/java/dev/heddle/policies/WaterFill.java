package dev.heddle.policies;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Weighted max-min sharing of one resource. */
public final class WaterFill {
  /** From this level on, the sum of the shares grows by {@code slope} more for each unit. */
  private record Bend(double level, double slope) {}

  private WaterFill() {}

  /**
   * Gives each claimant its weight times a common level, but no less than its minimum and no more
   * than its cap, with the level as high as the total allows. A cap beats a minimum, and minimums
   * that exceed the total are scaled down alike. A weight of 0 gets just its minimum.
   *
   * @param caps for each, the lesser of its maximum and its demand; may be infinite
   */
  public static double[] share(double total, double[] weights, double[] minimums, double[] caps) {
    double[] shares = new double[weights.length];
    List<Bend> bends = new ArrayList<>();
    double sum = 0;
    for (int i = 0; i < shares.length; i++) {
      shares[i] = Math.min(minimums[i], caps[i]);
      sum += shares[i];
      if (weights[i] > 0 && shares[i] < total) {
        bends.add(new Bend(shares[i] / weights[i], weights[i]));
        bends.add(new Bend(Math.min(caps[i], total) / weights[i], -weights[i]));
      }
    }
    if (sum >= total) {
      double scale = sum == 0 ? 0 : total / sum;
      return Arrays.stream(shares).map(share -> share * scale).toArray();
    }
    bends.sort(Comparator.comparingDouble(Bend::level));
    double level = 0;
    double slope = 0;
    for (Bend bend : bends) {
      double next = sum + slope * (bend.level - level);
      if (next > total) {
        level += (total - sum) / slope;
        break;
      }
      sum = next;
      level = bend.level;
      slope += bend.slope;
    }
    for (int i = 0; i < shares.length; i++) {
      shares[i] = Math.max(shares[i], Math.min(weights[i] * level, Math.min(caps[i], total)));
    }
    return shares;
  }
}
