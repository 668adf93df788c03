package dev.heddle.policies;

import java.util.List;
import java.util.OptionalDouble;

/** Hadoop's units of resources. */
public final class Units {
  private static final List<String> DECIMAL =
      List.of("p", "n", "u", "m", "", "k", "M", "G", "T", "P");
  private static final List<String> BINARY = List.of("", "Ki", "Mi", "Gi", "Ti", "Pi");

  private Units() {}

  /** Converts an amount; one with no unit is already there. Empty if a unit is unknown. */
  public static OptionalDouble convert(double amount, String from, String to) {
    double converted = from.isEmpty() ? amount : amount * size(from) / size(to);
    return Double.isNaN(converted) ? OptionalDouble.empty() : OptionalDouble.of(converted);
  }

  private static double size(String unit) {
    if (BINARY.contains(unit)) {
      return Math.pow(1024, BINARY.indexOf(unit));
    }
    return DECIMAL.contains(unit)
        ? Math.pow(1000, DECIMAL.indexOf(unit) - DECIMAL.indexOf(""))
        : Double.NaN;
  }
}
