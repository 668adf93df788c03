package dev.heddle.cli;

import dev.heddle.config.Printable;
import java.io.IOException;

/** Ends a command with one line for the user. */
final class Failure extends RuntimeException {
  static final int WORK_FAILED = 1;
  static final int BAD_INPUT = 2;

  private static final long serialVersionUID = 1;

  final int status;

  Failure(int status, String message) {
    super(message);
    this.status = status;
  }

  static Failure badInput(String message) {
    return new Failure(BAD_INPUT, message);
  }

  static Failure of(String message) {
    return new Failure(WORK_FAILED, message);
  }

  static Failure of(String what, IOException cause) {
    return of(what + ": " + Printable.reason(cause));
  }

  /** There is nothing to say, or nobody to say it to. */
  static Failure silent() {
    return of("");
  }
}
