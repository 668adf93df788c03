package dev.heddle.cli;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads {@code 512m}, {@code 1.5G} or {@code 2 GiB} as whole MB, rounding up. Bare means MB. */
final class MemorySize implements ITypeConverter<Long> {
  private static final Pattern FORM =
      Pattern.compile("([0-9]{1,12}(?:\\.[0-9]{1,6})?) ?(?:([kmgt])i?b?)?");

  @Override
  public Long convert(String text) {
    Matcher parts = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (!parts.matches() || new BigDecimal(parts.group(1)).signum() == 0) {
      throw new TypeConversionException("'" + text + "' is not a size such as 512m or 2g");
    }
    BigDecimal step = BigDecimal.valueOf(1024);
    int power = parts.group(2) == null ? 1 : "kmgt".indexOf(parts.group(2));
    return new BigDecimal(parts.group(1))
        .multiply(step.pow(power))
        .divide(step, 0, RoundingMode.CEILING)
        .longValueExact();
  }
}
