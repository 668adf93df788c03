package dev.heddle.simulator;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleFunction;

/** One direction of a plot: its range, and round values to mark along it. */
record Axis(double min, double max, boolean logarithmic, List<Tick> ticks) {
  record Tick(double value, String label) {}

  private static final double SECOND = 1000;
  private static final double MINUTE = 60 * SECOND;
  private static final double HOUR = 60 * MINUTE;
  private static final double DAY = 24 * HOUR;
  private static final int MOST_STEPS = 5;
  private static final List<Tick> DURATIONS =
      List.of(
          new Tick(SECOND, "≤1 s"),
          new Tick(10 * SECOND, "10 s"),
          new Tick(MINUTE, "1 min"),
          new Tick(10 * MINUTE, "10 min"),
          new Tick(HOUR, "1 h"),
          new Tick(6 * HOUR, "6 h"),
          new Tick(DAY, "1 d"),
          new Tick(7 * DAY, "7 d"),
          new Tick(30 * DAY, "30 d"),
          new Tick(365 * DAY, "1 y"),
          new Tick(3650 * DAY, "10 y"));

  static Axis shares(double most) {
    return upTo(most > 0 ? most : 1, 0, share -> plain(100 * share) + "%");
  }

  static Axis counts(double most) {
    return upTo(
        Math.max(1, most),
        1,
        n -> n >= 1e6 ? plain(n / 1e6) + "M" : n >= 1e3 ? plain(n / 1e3) + "k" : plain(n));
  }

  /** From 0 to exactly the span. */
  static Axis time(long spanMillis) {
    double span = (double) Math.max(1, spanMillis);
    double unit =
        span > 4 * DAY ? DAY : span > 4 * HOUR ? HOUR : span > 4 * MINUTE ? MINUTE : SECOND;
    String name = unit == DAY ? " d" : unit == HOUR ? " h" : unit == MINUTE ? " min" : " s";
    double step = roundStep(span / unit / (MOST_STEPS + 1));
    List<Tick> ticks = new ArrayList<>();
    for (int i = 0; i * step * unit <= span; i++) {
      ticks.add(new Tick(i * step * unit, i == 0 ? "0" : plain(i * step) + name));
    }
    return new Axis(0, span, false, ticks);
  }

  /** Logarithmic, from a second to the first mark that is past the longest. */
  static Axis durations(long longestMillis) {
    List<Tick> ticks = new ArrayList<>();
    double max = 0;
    for (Tick tick : DURATIONS) {
      if (max < Math.max(MINUTE, (double) longestMillis)) {
        ticks.add(tick);
        max = tick.value;
      }
    }
    return new Axis(SECOND, Math.max(max, (double) longestMillis), true, ticks);
  }

  private static Axis upTo(double most, double leastStep, DoubleFunction<String> label) {
    double step = Math.max(leastStep, roundStep(most / MOST_STEPS));
    int steps = Math.max(1, (int) Math.ceil(most / step - 1e-6));
    List<Tick> ticks = new ArrayList<>();
    for (int i = 0; i <= steps; i++) {
      ticks.add(new Tick(i * step, label.apply(i * step)));
    }
    return new Axis(0, steps * step, false, ticks);
  }

  /** The least of 1, 2, 5, 10 and so on that is at least this. */
  private static double roundStep(double least) {
    double power = StrictMath.pow(10, Math.floor(StrictMath.log10(least)));
    double digit = least / power - 1e-6;
    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
  }

  private static String plain(double value) {
    return new BigDecimal(value, new MathContext(4)).stripTrailingZeros().toPlainString();
  }

  /** Where a value lies, from 0 to 1. */
  double position(double value) {
    double within = Math.max(min, Math.min(max, value));
    return logarithmic
        ? StrictMath.log(within / min) / StrictMath.log(max / min)
        : (within - min) / (max - min);
  }

  double valueAt(double position) {
    return logarithmic ? min * StrictMath.pow(max / min, position) : min + position * (max - min);
  }
}
