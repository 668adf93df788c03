package dev.heddle.core;

/**
 * How much room may stand idle for those who need a lot of it at once.
 *
 * @param reservedPercent of a label's nodes that may be reserved for large asks: at least one node,
 *     unless this is 0
 * @param gangMillis how long one gang may gather room before it gives the others a turn
 */
public record Holding(int reservedPercent, long gangMillis) {
  public static final Holding DEFAULT = new Holding(5, 30 * 60_000);

  public Holding {
    if (reservedPercent < 0 || reservedPercent > 100 || gangMillis <= 0) {
      throw new IllegalArgumentException("the percentage must be 0 to 100, and the time positive");
    }
  }
}
