package dev.heddle.policies.fair;

import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.ApplicationView;
import dev.heddle.spi.policy.Rank;

/**
 * One queue's part in the order of service. These methods run for every grant, so what they need is
 * copied into one small object.
 *
 * <p>A queue's major rank has three bands. Below its minimum share it is negative, and rises with
 * the fraction of that share held. Otherwise it is use over weight. With no weight it comes after
 * all that have one. The bits of numbers that are not negative sort as the numbers do.
 */
final class Ranking {
  private static final long BELOW_MINIMUM = Long.MIN_VALUE;
  private static final long WEIGHTLESS = Double.doubleToRawLongBits(Double.POSITIVE_INFINITY);
  private static final long LOW_WORD = 0xffff_ffffL;

  private final boolean dominantAmongSiblings;
  private final boolean hasMinimum;
  private final boolean fifo;
  private final boolean dominantWithin;
  private final double inverseWeight;
  private final int alphabetical;
  private final Quota minimum;

  /** Ties between siblings go by name, as in Hadoop: {@code alphabetical} is this one's place. */
  Ranking(FairQueue queue, int alphabetical) {
    this.dominantAmongSiblings = queue.competesByDominantShare();
    this.hasMinimum = queue.minimum != Quota.NONE;
    this.fifo = queue.order == Order.FIFO;
    this.dominantWithin = queue.order == Order.DRF;
    this.inverseWeight = queue.weight > 0 ? 1 / Math.max(queue.weight, Float.MIN_VALUE) : 0;
    this.alphabetical = alphabetical;
    this.minimum = queue.minimum;
  }

  void rankQueue(Amounts used, Amounts total, Rank rank) {
    int dominant = Amounts.MEMORY;
    double first = (double) used.get(Amounts.MEMORY);
    double second = 0;
    if (dominantAmongSiblings) {
      // Each share is scaled by both totals, which is the same for all siblings and needs no
      // division.
      double memoryScale = scale(total, Amounts.VCORES);
      double vcoreScale = scale(total, Amounts.MEMORY);
      first *= memoryScale;
      for (int resource = Amounts.VCORES; resource < total.size(); resource++) {
        double share = scaled(used, total, resource, memoryScale, vcoreScale);
        if (share > first) {
          second = first;
          first = share;
          dominant = resource;
        } else if (share > second) {
          second = share;
        }
      }
    }
    long minor = bits(second * inverseWeight) << 32 | alphabetical;
    if (hasMinimum) {
      long held = used.get(dominant);
      long due = minimum.of(dominant, total);
      if (held < due) {
        rank.set(BELOW_MINIMUM | Double.doubleToRawLongBits((double) held / due), minor);
        return;
      }
    }
    rank.set(
        inverseWeight > 0
            ? Double.doubleToRawLongBits(first * inverseWeight)
            : WEIGHTLESS | bits(first),
        minor);
  }

  void rankApplication(ApplicationView application, Amounts total, Rank rank) {
    long urgency = (long) ~application.priority() << 32;
    long age = application.number() & LOW_WORD;
    if (fifo) {
      rank.set(urgency, age);
      return;
    }
    Amounts used = application.used();
    if (!dominantWithin) {
      long memory = used.get(Amounts.MEMORY);
      rank.set(urgency | (memory < LOW_WORD ? memory : LOW_WORD), age);
      return;
    }
    double memoryScale = scale(total, Amounts.VCORES);
    double vcoreScale = scale(total, Amounts.MEMORY);
    double first = used.get(Amounts.MEMORY) * memoryScale;
    double second = 0;
    for (int resource = Amounts.VCORES; resource < total.size(); resource++) {
      double share = scaled(used, total, resource, memoryScale, vcoreScale);
      if (share > first) {
        second = first;
        first = share;
      } else if (share > second) {
        second = share;
      }
    }
    rank.set(urgency | bits(first), bits(second) << 32 | age);
  }

  private static double scale(Amounts total, int resource) {
    return (double) Math.max(1, total.get(resource));
  }

  private static double scaled(
      Amounts used, Amounts total, int resource, double memoryScale, double vcoreScale) {
    long held = used.get(resource);
    if (resource == Amounts.VCORES || held == 0) {
      return held * vcoreScale;
    }
    return held * memoryScale * vcoreScale / scale(total, resource);
  }

  /** 31 bits that sort as the value does. */
  private static long bits(double value) {
    return Float.floatToRawIntBits((float) value);
  }
}
