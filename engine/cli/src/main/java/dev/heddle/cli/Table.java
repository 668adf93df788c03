package dev.heddle.cli;

import dev.heddle.config.Printable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Aligned columns, in which no cell can start a line or steer the terminal. */
final class Table {
  /** One long cell pushes its own row out, and no other. */
  private static final int WIDEST_COLUMN = 48;

  private final List<List<String>> rows = new ArrayList<>();

  Table row(Object... cells) {
    rows.add(Arrays.stream(cells).map(cell -> Printable.line(cell.toString())).toList());
    return this;
  }

  @Override
  public String toString() {
    int[] widths = new int[rows.stream().mapToInt(List::size).max().orElse(0)];
    for (List<String> row : rows) {
      for (int i = 0; i < row.size(); i++) {
        widths[i] = Math.max(widths[i], Math.min(WIDEST_COLUMN, row.get(i).length()));
      }
    }
    StringBuilder text = new StringBuilder();
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < row.size(); i++) {
        line.append(row.get(i))
            .append(" ".repeat(2 + Math.max(0, widths[i] - row.get(i).length())));
      }
      text.append(line.toString().stripTrailing()).append('\n');
    }
    return text.toString();
  }
}
