package dev.heddle.simulator;

import dev.heddle.config.Printable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/**
 * A cursor over a table with named columns, as a program or a spreadsheet saved it: any usual
 * delimiter, titles above the header, blank rows, and columns in any order and case.
 */
final class CsvTable {
  static final int MOST_TITLE_ROWS = 50;
  static final String DELIMITERS = ",;\t|";

  private static final Pattern TOTALS = Pattern.compile("(?i)(grand |sub)?(totals?|sum):?");

  private final Path file;
  private final char delimiter;
  private final CSVParser parser;
  private final Iterator<CSVRecord> records;
  private final Map<String, Integer> columns = new HashMap<>();
  private List<String> header = List.of();
  private List<String> cells = List.of();
  private long line;
  private long firstScientificLine;

  CsvTable(Path file, String text, char delimiter) {
    this.file = file;
    this.delimiter = delimiter;
    CSVFormat format =
        CSVFormat.DEFAULT
            .builder()
            .setDelimiter(delimiter)
            .setIgnoreEmptyLines(false)
            .setIgnoreSurroundingSpaces(delimiter != '\t')
            .setTrailingData(true)
            .get();
    try {
      parser = CSVParser.parse(text, format);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    records = parser.iterator();
  }

  /**
   * Opens the file just after its header, which is the first row that has the required columns.
   *
   * @param kind what the file should be, such as "node list"
   */
  static CsvTable open(Path file, String text, String kind, List<String> required) {
    List<String> fewestMissing = required;
    long nearestLine = 1;
    for (int i = 0; i < DELIMITERS.length(); i++) {
      CsvTable table = new CsvTable(file, text, DELIMITERS.charAt(i));
      try {
        for (int row = 0; row <= MOST_TITLE_ROWS && table.advance(); row++) {
          List<String> names = table.cells.stream().map(CsvTable::columnName).toList();
          List<String> missing = required.stream().filter(name -> !names.contains(name)).toList();
          if (missing.isEmpty()) {
            table.header = names;
            break;
          }
          if (missing.size() < fewestMissing.size()) {
            fewestMissing = missing;
            nearestLine = table.line;
          }
        }
      } catch (ReplayException e) {
        // Quotes that make no sense with this delimiter may with the next.
        continue;
      }
      if (!table.header.isEmpty()) {
        table.indexColumns();
        return table;
      }
    }
    throw new ReplayException(
        file
            + ":"
            + nearestLine
            + ": this is not a "
            + kind
            + ": it needs a CSV header with "
            + String.join(", ", required)
            + (fewestMissing.equals(required)
                ? ""
                : ", and lacks " + String.join(", ", fewestMissing)));
  }

  private static String columnName(String cell) {
    return cell.toLowerCase(Locale.ROOT).replace(' ', '_').replace('-', '_');
  }

  /** Names the columns of a table that has no header. */
  void assume(List<String> names) {
    header = names;
    indexColumns();
  }

  /** The current row, without its trailing empty cells. Changing it changes the row. */
  List<String> cells() {
    return cells;
  }

  private void indexColumns() {
    for (int i = 0; i < header.size(); i++) {
      if (!header.get(i).isEmpty() && columns.put(header.get(i), i) != null) {
        throw error("two columns are named " + Printable.quote(header.get(i)));
      }
    }
  }

  boolean has(String column) {
    return columns.containsKey(column);
  }

  /** The columns that are not among these, in the file's order. */
  List<String> columnsOtherThan(List<String> known) {
    return header.stream().filter(name -> !name.isEmpty() && !known.contains(name)).toList();
  }

  /** Moves to the next row of data, if there is one. */
  boolean next() {
    while (advance()) {
      if (cells.size() > header.size()) {
        throw error("the row has " + cells.size() + " cells, and the header only " + header.size());
      }
      boolean closesCodeFence = cells.equals(List.of("```"));
      if (!closesCodeFence && !repeatsHeader()) {
        return true;
      }
    }
    return false;
  }

  /** As happens when files are joined. */
  private boolean repeatsHeader() {
    for (int i = 0; i < cells.size(); i++) {
      if (!columnName(cells.get(i)).equals(header.get(i))) {
        return false;
      }
    }
    return true;
  }

  /** Reads the next row that is not blank, without its trailing empty cells. */
  boolean advance() {
    try {
      do {
        line = parser.getCurrentLineNumber() + 1;
        if (!records.hasNext()) {
          return false;
        }
        cells = new ArrayList<>();
        for (String cell : records.next()) {
          cells.add(cell.replace('\u00a0', ' ').strip());
        }
        while (!cells.isEmpty() && cells.get(cells.size() - 1).isEmpty()) {
          cells.remove(cells.size() - 1);
        }
      } while (cells.isEmpty());
      return true;
    } catch (UncheckedIOException e) {
      throw new ReplayException(file + ":" + line + ": a quotation mark is never closed", e);
    }
  }

  /** The cell, or empty text if the row or the file lacks it. */
  String text(String column) {
    int index = columns.getOrDefault(column, Integer.MAX_VALUE);
    return index < cells.size() ? cells.get(index) : "";
  }

  String requiredText(String column) {
    String text = text(column);
    if (text.isEmpty()) {
      throw error(column + " is missing");
    }
    return text;
  }

  BigDecimal number(String column, long most) {
    String text = requiredText(column);
    try {
      BigDecimal number = CsvNumber.parse(text, delimiter);
      if (number.compareTo(BigDecimal.valueOf(most)) > 0) {
        throw error(column + " is " + text + ", and the limit is " + most);
      }
      if (firstScientificLine == 0 && CsvNumber.isScientific(text)) {
        firstScientificLine = line;
      }
      return number;
    } catch (IllegalArgumentException e) {
      throw error(column + " " + Printable.quote(text) + " " + e.getMessage());
    }
  }

  /** A cell of seconds, in milliseconds. */
  long millis(String column) {
    return number(column, Trace.MAX_SECONDS)
        .movePointRight(3)
        .setScale(0, RoundingMode.HALF_UP)
        .longValueExact();
  }

  /** A count, or an amount of bytes. */
  long whole(String column, long most) {
    BigDecimal number = number(column, most);
    if (number.stripTrailingZeros().scale() > 0) {
      throw error(column + " " + Printable.quote(text(column)) + " must be a whole number");
    }
    return number.longValueExact();
  }

  /** The cell that says what the row is about. */
  String name(String column) {
    String name = requiredText(column);
    if (TOTALS.matcher(name).matches()) {
      throw error("this looks like a row of totals: remove it");
    }
    return name;
  }

  /** Warns of the numbers read so far, if a spreadsheet may have shortened them. */
  void noteShortenedNumbers(List<String> notes) {
    if (firstScientificLine > 0) {
      notes.add(
          file.getFileName()
              + " has scientific notation from line "
              + firstScientificLine
              + ", so digits may have been lost when it was saved.");
    }
  }

  /** An error about the current row. */
  ReplayException error(String problem) {
    return new ReplayException(file + ":" + line + ": " + problem);
  }
}
