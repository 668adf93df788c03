package dev.heddle.protocol;

/** Argument checks whose messages are fit to show to a user. */
final class Checks {
  private Checks() {}

  static void that(boolean condition, String message) {
    if (!condition) {
      throw new IllegalArgumentException(message);
    }
  }

  static void notNegative(String what, long value) {
    if (value < 0) {
      throw new IllegalArgumentException(what + " is " + value + ", but must not be negative");
    }
  }

  static void atMost(String what, String text, int limit) {
    if (text.length() > limit) {
      throw new IllegalArgumentException(
          what + " has " + text.length() + " characters, and the limit is " + limit);
    }
  }

  /** The text in quotes, cut short so that a huge input does not make a huge message. */
  static String quoted(String text) {
    return "'" + (text.length() > 100 ? text.substring(0, 100) + "..." : text) + "'";
  }
}
