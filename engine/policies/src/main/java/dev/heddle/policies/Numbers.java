package dev.heddle.policies;

import dev.heddle.spi.InvalidSettingException;
import dev.heddle.spi.PluginSettings;
import java.util.OptionalDouble;

/** Reads numeric settings. */
final class Numbers {
  private Numbers() {}

  static OptionalDouble read(PluginSettings settings, String key, long lowest, long highest) {
    String text = settings.get(key).orElse("");
    if (text.isEmpty()) {
      return OptionalDouble.empty();
    }
    double value =
        text.matches("[+-]?(\\d+\\.?\\d*|\\.\\d+)") ? Double.parseDouble(text) : Double.NaN;
    if (!(value >= lowest && value <= highest)) {
      throw new InvalidSettingException(
          key, "'%s' is not a number from %d to %d".formatted(text, lowest, highest));
    }
    return OptionalDouble.of(value);
  }
}
