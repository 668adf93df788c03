package dev.heddle.simulator;

/** One chart as inline SVG. Its colours come from the page's style sheet, by class. */
final class Plot {
  private static final int WIDTH = 540;
  private static final int HEIGHT = 190;
  private static final int LEFT = 50;
  private static final int RIGHT = WIDTH - 20;
  private static final int TOP = 10;
  private static final int BOTTOM = HEIGHT - 24;

  private final Axis up;
  private final StringBuilder marks = new StringBuilder();

  Plot(Axis across, Axis up) {
    this.up = up;
    for (Axis.Tick tick : up.ticks()) {
      level("grid", tick.value());
      marks.append(label(LEFT - 6, y(tick.value()) + 4, "end", tick.label()));
    }
    for (Axis.Tick tick : across.ticks()) {
      double x = x(across.position(tick.value()));
      marks
          .append(Words.format("<path class=\"grid\" d=\"M%.1f %dv4\"/>", x, BOTTOM))
          .append(label(x, BOTTOM + 17, "middle", tick.label()));
    }
  }

  /** Draws values that are evenly spaced from one end of the plot to the other. */
  void curve(String style, double[] values, boolean shaded) {
    StringBuilder points = new StringBuilder();
    for (int i = 0; i < values.length; i++) {
      boolean onAFlat =
          i > 0
              && i + 1 < values.length
              && Math.abs(y(values[i - 1]) - y(values[i]))
                      + Math.abs(y(values[i + 1]) - y(values[i]))
                  < 0.001;
      if (!onAFlat) {
        points.append(
            Words.format("%.1f,%.1f ", x((double) i / (values.length - 1)), y(values[i])));
      }
    }
    if (shaded) {
      marks.append(
          Words.format(
              "<polygon class=\"%s\" points=\"%d,%d %s%d,%d\"/>",
              style, LEFT, BOTTOM, points, RIGHT, BOTTOM));
    }
    marks.append(
        Words.format("<polyline class=\"%s\" points=\"%s\"/>", style, points.toString().strip()));
  }

  void level(String style, double value) {
    marks.append(
        Words.format("<path class=\"%s\" d=\"M%d %.1fH%d\"/>", style, LEFT, y(value), RIGHT));
  }

  String figure(String title, String remark) {
    return Words.format(
        "<figure><figcaption>%s %s</figcaption><svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">%s</svg></figure>\n",
        Html.element("b", title),
        Html.element("span", remark),
        WIDTH,
        HEIGHT,
        Html.escape(title + ": " + remark),
        marks);
  }

  private static String label(double x, double y, String anchor, String text) {
    return Words.format(
        "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%s</text>",
        x, y, anchor, Html.escape(text));
  }

  private static double x(double position) {
    return LEFT + position * (RIGHT - LEFT);
  }

  private double y(double value) {
    return BOTTOM - up.position(value) * (BOTTOM - TOP);
  }
}
