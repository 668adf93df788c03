package dev.heddle.config;

import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Expands {@code ${...}} as Hadoop does: innermost first, stopping at a name with no value. */
final class Variables {
  /** Hadoop stops at 20, which a long class path can reach. */
  static final int MAX_SUBSTITUTIONS = 200;

  static final int MAX_LENGTH = 1 << 20;

  private static final Pattern VARIABLE = Pattern.compile("\\$\\{([^}$ ]++)}");

  private Variables() {}

  /**
   * Takes a name's value from the environment ({@code env.X}), the JVM's properties or the keys.
   *
   * @throws IllegalArgumentException if the expansion does not end
   */
  static String expand(String value, Function<String, @Nullable String> keys) {
    String text = value;
    for (int i = 0; i <= MAX_SUBSTITUTIONS; i++) {
      Matcher variable = VARIABLE.matcher(text);
      if (!variable.find()) {
        return text;
      }
      String name = variable.group(1);
      String replacement =
          name.startsWith("env.") ? environment(name.substring(4)) : System.getProperty(name);
      if (replacement == null) {
        replacement = keys.apply(name);
      }
      if (replacement == null) {
        return text;
      }
      if (replacement.contains(variable.group())) {
        return value;
      }
      text = text.substring(0, variable.start()) + replacement + text.substring(variable.end());
      if (text.length() > MAX_LENGTH) {
        throw new IllegalArgumentException("expands to more than " + MAX_LENGTH + " characters");
      }
    }
    throw new IllegalArgumentException(
        "needs more than " + MAX_SUBSTITUTIONS + " substitutions: do its ${...} form a circle?");
  }

  /** Refuses text that still has a variable, which would otherwise become part of a name. */
  static void requireExpanded(String text) {
    Matcher variable = VARIABLE.matcher(text);
    if (variable.find()) {
      throw new IllegalArgumentException("uses " + variable.group() + ", which has no value");
    }
  }

  /** {@code X-other} falls back when X is unset, and {@code X:-other} also when it is empty. */
  private static @Nullable String environment(String expression) {
    int dash = expression.indexOf('-');
    if (dash < 0) {
      return System.getenv(expression);
    }
    boolean orEmpty = dash > 0 && expression.charAt(dash - 1) == ':';
    String value = System.getenv(expression.substring(0, orEmpty ? dash - 1 : dash));
    return value == null || (orEmpty && value.isEmpty()) ? expression.substring(dash + 1) : value;
  }
}
