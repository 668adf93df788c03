package dev.heddle.cli;

import dev.heddle.config.Printable;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads a time such as {@code 90s} or {@code 12h}. */
final class TimeSpan implements ITypeConverter<Duration> {
  private static final Duration LONGEST = Duration.ofDays(3650);

  @Override
  public Duration convert(String text) {
    Matcher form = Pattern.compile("(?i)([0-9]{1,9}) ?([smhd])").matcher(text.strip());
    if (!form.matches()) {
      throw new TypeConversionException(
          Printable.quote(text) + " must be a whole number and s, m, h or d, such as 12h");
    }
    ChronoUnit unit =
        switch (Character.toLowerCase(form.group(2).charAt(0))) {
          case 's' -> ChronoUnit.SECONDS;
          case 'm' -> ChronoUnit.MINUTES;
          case 'h' -> ChronoUnit.HOURS;
          default -> ChronoUnit.DAYS;
        };
    Duration span = Duration.of(Long.parseLong(form.group(1)), unit);
    if (span.compareTo(LONGEST) > 0) {
      throw new TypeConversionException("it may be at most " + LONGEST.toDays() + "d");
    }
    return span;
  }
}
