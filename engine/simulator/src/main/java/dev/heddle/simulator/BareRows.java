package dev.heddle.simulator;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A table of numbers whose columns are known by position, as published or as a spreadsheet saved
 * it. Comments and any titles or header above the first row of numbers are passed over.
 */
final class BareRows {
  private static final int SAMPLE_LINES = 200;

  /** Few enough that a damaged first row is reported, and not taken for a title. */
  private static final int FEWEST_NUMBERS = 3;

  private static final Pattern COMMENT = Pattern.compile("\\s*+\"?[;#].*");

  /** What a row with semicolons between its cells looks like when the first is empty. */
  private static final Pattern INDENTED_ROW = Pattern.compile(";++[^;\\s]*+(;[-0-9][^;]*+){4}.*");

  private static final Pattern SPACES = Pattern.compile("[ \t\u00a0]++");

  private final Path file;
  private final CsvTable table;
  private final int width;
  private boolean started;

  private BareRows(Path file, CsvTable table, int width) {
    this.file = file;
    this.table = table;
    this.width = width;
  }

  /** Takes the delimiter that makes the most numbers of the first lines. */
  static Optional<BareRows> find(Path file, String text) {
    List<String> lines = text.lines().map(line -> isComment(line) ? "" : line).toList();
    List<String> sample =
        lines.stream().filter(line -> !line.isBlank()).limit(SAMPLE_LINES).toList();
    char best = ' ';
    List<Integer> bestWidths = List.of();
    for (char delimiter : (CsvTable.DELIMITERS + ' ').toCharArray()) {
      List<Integer> widths = widths(table(file, sample, delimiter));
      // Spaces also group digits, so they are the delimiter only if nothing else will do.
      if (widths.size() > (delimiter == ' ' ? 2 : 1) * bestWidths.size()) {
        best = delimiter;
        bestWidths = widths;
      }
    }
    return bestWidths.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new BareRows(file, table(file, lines, best), bestWidths.get(bestWidths.size() / 2)));
  }

  private static boolean isComment(String line) {
    return COMMENT.matcher(line).matches() && !INDENTED_ROW.matcher(line).matches();
  }

  private static CsvTable table(Path file, List<String> lines, char delimiter) {
    return new CsvTable(
        file,
        lines.stream()
            .map(line -> delimiter == ' ' ? SPACES.matcher(line.strip()).replaceAll("\t") : line)
            .collect(Collectors.joining("\n")),
        delimiter == ' ' ? '\t' : delimiter);
  }

  /** Of the rows of numbers, narrowest first. */
  private static List<Integer> widths(CsvTable table) {
    List<Integer> widths = new ArrayList<>();
    try {
      while (table.advance()) {
        if (isData(table.cells())) {
          widths.add(table.cells().size());
        }
      }
    } catch (ReplayException e) {
      // If this is the delimiter, reading the table reports the stray quotation mark.
    }
    return widths.stream().sorted().toList();
  }

  private static boolean isData(List<String> cells) {
    long numbers = cells.stream().filter(CsvNumber::looksLikeOne).count();
    return numbers >= FEWEST_NUMBERS && 2 * numbers >= cells.size();
  }

  Path file() {
    return file;
  }

  /** How many cells most rows have. */
  int width() {
    return width;
  }

  /** Names the columns, and returns the cursor that {@link #next} moves. */
  CsvTable as(List<String> columns) {
    table.assume(columns);
    return table;
  }

  /** Moves to the next row, if there is one. It must have this many cells before any remarks. */
  boolean next(String format, int cellCount) {
    while (table.advance()) {
      List<String> cells = table.cells();
      started |= isData(cells);
      if (started && !cells.equals(List.of("```"))) {
        while (cells.get(0).isEmpty()) {
          cells.remove(0);
        }
        if (cells.size() < cellCount
            || (cells.size() > cellCount && CsvNumber.looksLikeOne(cells.get(cellCount)))) {
          throw table.error(
              Words.format(
                  "the row has %s, and a row of %s has %d",
                  Words.count(cells.size(), "cell"), format, cellCount));
        }
        return true;
      }
    }
    return false;
  }
}
