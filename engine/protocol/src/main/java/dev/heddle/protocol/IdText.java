package dev.heddle.protocol;

/** The shared parts of the ids' text forms. */
final class IdText {
  private IdText() {}

  static String padded(long number, int width) {
    String digits = Long.toString(number);
    return "0".repeat(Math.max(0, width - digits.length())) + digits;
  }

  /** Reads the {@code count} numbers that follow {@code prefix}, separated by underscores. */
  static long[] numbers(String text, String prefix, int count) {
    Checks.that(text.startsWith(prefix), "wrong prefix");
    String[] parts = text.substring(prefix.length()).split("_", count);
    Checks.that(parts.length == count, "too few parts");
    long[] numbers = new long[count];
    for (int i = 0; i < count; i++) {
      numbers[i] = digits(parts[i]);
    }
    return numbers;
  }

  /** Stricter than {@link Long#parseLong}, which takes signs and other scripts' digits. */
  static long digits(String text) {
    for (int i = 0; i < text.length(); i++) {
      Checks.that(text.charAt(i) >= '0' && text.charAt(i) <= '9', "not a digit");
    }
    return Long.parseLong(text);
  }

  static IllegalArgumentException malformed(String text, String kind, String example) {
    return new IllegalArgumentException(
        Checks.quoted(text) + " is not " + kind + "; those look like " + example);
  }
}
