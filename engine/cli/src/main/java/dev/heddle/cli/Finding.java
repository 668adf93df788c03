package dev.heddle.cli;

import java.util.Locale;

/** One line of {@code heddle doctor}. */
record Finding(Status status, String check, String text) {
  enum Status {
    OK,
    WARNING,
    PROBLEM;

    String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static Finding ok(String check, String text) {
    return new Finding(Status.OK, check, text);
  }

  /** Heddle runs, but not as well as it could. */
  static Finding warning(String check, String text) {
    return new Finding(Status.WARNING, check, text);
  }

  /** Something will not start, or not work. */
  static Finding problem(String check, String text) {
    return new Finding(Status.PROBLEM, check, text);
  }

  static Finding problem(String check, RuntimeException cause) {
    return problem(check, String.valueOf(cause.getMessage()));
  }
}
