package dev.heddle.runtime;

import org.jspecify.annotations.Nullable;

/** A daemon cannot start. The message is one line that names the cause and the remedy. */
public final class StartException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public StartException(String message) {
    super(message);
  }

  public StartException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
