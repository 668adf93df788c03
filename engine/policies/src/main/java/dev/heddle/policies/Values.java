package dev.heddle.policies;

import dev.heddle.spi.InvalidSettingException;
import dev.heddle.spi.PluginSettings;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.regex.Pattern;

/** Reads numbers and flags. A blank value is one that is not set. */
public final class Values {
  /** What Hadoop's {@code Float.parseFloat} takes, less the spellings that nobody means. */
  private static final Pattern NUMBER =
      Pattern.compile("[+-]?(\\d++\\.?\\d*+|\\.\\d++)([eE][+-]?\\d{1,3})?[fF]?");

  private Values() {}

  public static OptionalDouble number(
      PluginSettings settings, String key, long lowest, long highest) {
    String text = settings.get(key).orElse("");
    return text.isEmpty()
        ? OptionalDouble.empty()
        : OptionalDouble.of(number(key, text, lowest, highest));
  }

  /** Parses part or all of a key's value. */
  public static double number(String key, String text, long lowest, long highest) {
    double value = NUMBER.matcher(text).matches() ? Double.parseDouble(text) : Double.NaN;
    if (!(value >= lowest && value <= highest)) {
      throw new InvalidSettingException(
          key, quote(text) + " is not a number from " + lowest + " to " + highest);
    }
    return value;
  }

  public static boolean flag(PluginSettings settings, String key, boolean otherwise) {
    String text = settings.get(key).orElse("");
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "" -> otherwise;
      case "true" -> true;
      case "false" -> false;
      default -> throw new InvalidSettingException(key, quote(text) + " must be true or false");
    };
  }

  /** Quotes a value for a message, shortened if it is long. */
  public static String quote(String text) {
    return '"' + (text.length() <= 120 ? text : text.substring(0, 120) + "...") + '"';
  }
}
