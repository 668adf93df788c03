package dev.heddle.simulator;

import java.math.BigDecimal;
import java.util.Locale;

/** Figures as people read them, the same in every locale. */
final class Words {
  private Words() {}

  static String format(String format, Object... values) {
    return String.format(Locale.ROOT, format, values);
  }

  static String number(long number) {
    return format("%,d", number);
  }

  static String count(long number, String noun) {
    return number(number) + " " + noun + (number == 1 ? "" : "s");
  }

  /** A share that is above nothing never shows as nothing. */
  static String percent(double share) {
    return share > 0 && share < 0.0005 ? "<0.1%" : format("%.1f%%", 100 * share);
  }

  static String duration(long millis) {
    double seconds = millis / 1000.0;
    if (seconds < 120) {
      return BigDecimal.valueOf(millis, 3).stripTrailingZeros().toPlainString() + " s";
    }
    if (seconds < 2 * 3600) {
      return format("%.1f min", seconds / 60);
    }
    return seconds < 48 * 3600
        ? format("%.1f h", seconds / 3600)
        : format("%,.1f days", seconds / 86400);
  }
}
