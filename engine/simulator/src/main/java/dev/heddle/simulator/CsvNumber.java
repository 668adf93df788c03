package dev.heddle.simulator;

import java.math.BigDecimal;
import java.util.regex.Pattern;

/** Reads a number as a spreadsheet writes it, and refuses one that could mean two things. */
final class CsvNumber {
  private static final int LONGEST = 40;
  private static final Pattern PLAIN = Pattern.compile("\\+?[0-9]+");
  private static final Pattern EITHER = Pattern.compile("[1-9][0-9]{0,2}[.,][0-9]{3}");
  private static final Pattern DECIMAL = Pattern.compile("[0-9]+[.,][0-9]+");
  private static final Pattern SPACING =
      Pattern.compile("(?<=[0-9])[ '\u00a0\u202f\u2019](?=[0-9]{3}(?![0-9]))");
  private static final Pattern COMMA_GROUPS =
      Pattern.compile("[1-9][0-9]{0,2}(,[0-9]{3})+(\\.[0-9]+)?");
  private static final Pattern POINT_GROUPS =
      Pattern.compile("[1-9][0-9]{0,2}(\\.[0-9]{3})+(,[0-9]+)?");
  private static final Pattern SCIENTIFIC =
      Pattern.compile("[0-9]([.,][0-9]+)?[Ee][-+]?[0-9]{1,2}");

  private static final Pattern LOOSE =
      Pattern.compile("[-+\u2212]?[0-9][0-9.,' \u202f\u2019]*+([Ee][-+]?[0-9]+)?");

  private CsvNumber() {}

  /**
   * Returns a number that is not negative.
   *
   * @param delimiter the file's: where it is a comma, a comma is not the decimal mark
   * @throws IllegalArgumentException with a phrase that says what is wrong with the cell
   */
  static BigDecimal parse(String cell, char delimiter) {
    if (cell.length() > LONGEST) {
      throw new IllegalArgumentException("is too long for a number");
    }
    if (PLAIN.matcher(cell).matches()) {
      return new BigDecimal(cell);
    }
    String text = SPACING.matcher(cell).replaceAll("");
    if (EITHER.matcher(text).matches()) {
      if (delimiter == ',' && text.contains(",")) {
        return new BigDecimal(text.replace(",", ""));
      }
      throw new IllegalArgumentException(
          "could be "
              + text.replaceAll("[.,]", "")
              + " or a fraction: save numbers with no thousands separator, and not with three decimals");
    }
    if (PLAIN.matcher(text).matches() || DECIMAL.matcher(text).matches()) {
      return new BigDecimal(text.replace(',', '.'));
    }
    if (COMMA_GROUPS.matcher(text).matches()) {
      return new BigDecimal(text.replace(",", ""));
    }
    if (POINT_GROUPS.matcher(text).matches()) {
      return new BigDecimal(text.replace(".", "").replace(',', '.'));
    }
    if (isScientific(text)) {
      return new BigDecimal(text.replace(',', '.'));
    }
    throw new IllegalArgumentException("must be a number, 0 or more");
  }

  /** Whether a cell was meant as a number, of either sign, even if it cannot be read as one. */
  static boolean looksLikeOne(String cell) {
    return LOOSE.matcher(cell).matches();
  }

  static boolean isScientific(String cell) {
    return SCIENTIFIC.matcher(cell).matches();
  }
}
