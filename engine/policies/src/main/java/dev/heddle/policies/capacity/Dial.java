package dev.heddle.policies.capacity;

import java.math.BigDecimal;
import java.math.MathContext;

/** A number with the key that would change it, for telling an operator what to turn. */
record Dial(String key, double value) {
  private static final MathContext SHOWN = new MathContext(6);

  /** The value as a count, in which a negative one means no limit. */
  int limit() {
    return value < 0 ? Integer.MAX_VALUE : (int) value;
  }

  static String format(double value) {
    BigDecimal exact = BigDecimal.valueOf(value);
    return (value == Math.rint(value) ? exact : exact.round(SHOWN))
        .stripTrailingZeros()
        .toPlainString();
  }
}
