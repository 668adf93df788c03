package dev.heddle.transport;

import org.jspecify.annotations.Nullable;

/** A link could not be set up. The message is one line, fit to show to a user. */
public final class TransportException extends RuntimeException {
  private static final long serialVersionUID = 1;

  TransportException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
