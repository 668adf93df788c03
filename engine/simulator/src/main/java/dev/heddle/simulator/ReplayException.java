package dev.heddle.simulator;

import dev.heddle.config.Printable;
import org.jspecify.annotations.Nullable;

/** A mistake in a replay's input. The message is one line for the user: where, and what. */
public final class ReplayException extends RuntimeException {
  private static final long serialVersionUID = 1;

  ReplayException(String message) {
    this(message, null);
  }

  ReplayException(String message, @Nullable Throwable cause) {
    super(Printable.line(message), cause);
  }
}
