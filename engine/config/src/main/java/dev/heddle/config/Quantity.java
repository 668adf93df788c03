package dev.heddle.config;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An amount of a resource, with one of Hadoop's units or with none. */
record Quantity(long number, String unit) {
  private static final List<String> DECIMAL =
      List.of("p", "n", "u", "m", "", "k", "M", "G", "T", "P");
  private static final List<String> BINARY = List.of("", "Ki", "Mi", "Gi", "Ti", "Pi");
  private static final Pattern FORM = Pattern.compile("([0-9]{1,19}) ?([A-Za-z]*)");

  static Quantity parse(String text) {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches() || new BigDecimal(parts.group(1)).toBigInteger().bitLength() > 63) {
      throw new IllegalArgumentException(
          "must be a whole number, with or without a unit such as Gi");
    }
    return new Quantity(Long.parseLong(parts.group(1)), parseUnit(parts.group(2)));
  }

  static String parseUnit(String unit) {
    if (!DECIMAL.contains(unit) && !BINARY.contains(unit)) {
      throw new IllegalArgumentException(
          "needs one of the units p, n, u, m, k, M, G, T, P, Ki, Mi, Gi, Ti and Pi");
    }
    return unit;
  }

  /** Converts, rounding down and stopping at the largest long. A bare number is already there. */
  long in(String otherUnit) {
    if (unit.isEmpty()) {
      return number;
    }
    return BigDecimal.valueOf(number)
        .multiply(size(unit))
        .divide(size(otherUnit), 0, RoundingMode.DOWN)
        .min(BigDecimal.valueOf(Long.MAX_VALUE))
        .longValueExact();
  }

  private static BigDecimal size(String unit) {
    return BINARY.contains(unit)
        ? BigDecimal.valueOf(1024).pow(BINARY.indexOf(unit))
        : BigDecimal.ONE.scaleByPowerOfTen(3 * (DECIMAL.indexOf(unit) - DECIMAL.indexOf("")));
  }
}
