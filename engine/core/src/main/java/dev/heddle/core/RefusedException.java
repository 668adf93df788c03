package dev.heddle.core;

/** A command that was wrong and changed nothing. The message is written for its sender. */
public final class RefusedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  RefusedException(String message) {
    super(message, null, false, false);
  }
}
