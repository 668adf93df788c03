package dev.heddle.bench;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;

/** Heddle's figures beside a peer's, as an SVG with a logarithmic axis. Its texts are trusted. */
final class BarPlot {
  private static final int WIDTH = 760;
  private static final int LEFT = 170;
  private static final int SPAN = 520;
  private static final int TOP = 56;
  private static final int BAR = 14;
  private static final int GAP = 8;
  private static final List<String> COLOURS = List.of("#1f6feb", "#c9803a");

  private record Row(String label, List<Double> values) {}

  private final String title;
  private final List<String> sides;
  private final List<Row> rows = new ArrayList<>();

  BarPlot(String title, String ours, String peer) {
    this.title = title;
    sides = List.of(ours, peer);
  }

  /** Heddle's value, and then the peer's if it has one. They must be positive. */
  void add(String label, Double... values) {
    rows.add(new Row(label, List.of(values)));
  }

  String svg() {
    DoubleSummaryStatistics powers =
        rows.stream()
            .flatMap(row -> row.values.stream())
            .mapToDouble(Math::log10)
            .summaryStatistics();
    int lowest = (int) Math.ceil(powers.getMin()) - 1;
    double decade = SPAN / (powers.getMax() - lowest);
    int bottom = TOP + rows.stream().mapToInt(row -> row.values.size() * BAR + GAP).sum();

    StringBuilder out = new StringBuilder();
    out.append(
        String.format(
            Locale.ROOT,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif'"
                + " font-size='12'><rect width='100%%' height='100%%' fill='white'/>%n",
            WIDTH,
            bottom + 24));
    out.append(
        String.format(
            Locale.ROOT,
            "<text x='12' y='20' font-size='14' font-weight='bold'>%s</text>%n",
            title));
    for (int side = 0; side < sides.size(); side++) {
      bar(out, LEFT + side * SPAN / 2, 30, BAR, side, sides.get(side));
    }
    for (int power = lowest; power <= powers.getMax(); power++) {
      double x = LEFT + (power - lowest) * decade;
      out.append(
          String.format(
              Locale.ROOT, "<path d='M%.0f %dV%d' stroke='#ddd'/>%n", x, TOP - 4, bottom));
      text(out, x, bottom + 14, "middle", number(Math.pow(10, power)));
    }
    int y = TOP;
    for (Row row : rows) {
      text(out, LEFT - GAP, y + row.values.size() * BAR / 2 + 4, "end", row.label);
      for (int side = 0; side < row.values.size(); side++, y += BAR) {
        double value = row.values.get(side);
        bar(out, LEFT, y, (Math.log10(value) - lowest) * decade, side, number(value));
      }
      y += GAP;
    }
    return out + "</svg>\n";
  }

  private static void bar(StringBuilder out, int x, int y, double length, int side, String label) {
    out.append(
        String.format(
            Locale.ROOT,
            "<rect x='%d' y='%d' width='%.0f' height='%d' fill='%s'/>%n",
            x,
            y,
            length,
            BAR - 1,
            COLOURS.get(side)));
    text(out, x + length + 4, y + BAR - 3, "start", label);
  }

  private static void text(StringBuilder out, double x, int y, String anchor, String text) {
    out.append(
        String.format(
            Locale.ROOT, "<text x='%.0f' y='%d' text-anchor='%s'>%s</text>%n", x, y, anchor, text));
  }

  private static String number(double value) {
    double unit = Math.pow(10, Math.floor(Math.log10(value)) - 2);
    return String.format(Locale.ROOT, "%,.0f", Math.round(value / unit) * unit);
  }
}
