package dev.heddle.config;

import org.jspecify.annotations.Nullable;

/** A mistake in the configuration. The message is one line for the user: where, and what. */
public final class ConfigException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public ConfigException(String message) {
    this(message, null);
  }

  public ConfigException(String message, @Nullable Throwable cause) {
    super(Printable.line(message), cause);
  }
}
