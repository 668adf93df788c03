package dev.heddle.protocol;

import org.jspecify.annotations.Nullable;

/** A call that was refused or could not be made. The message is fit to show to a user. */
public final class HeddleException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Why the call failed. */
  public enum Kind {
    /** The request is malformed or asks for something impossible. */
    INVALID,
    /** The credential is missing or wrong. */
    UNAUTHORIZED,
    /** The credential is good, but not for this. */
    FORBIDDEN,
    NOT_FOUND,
    /** The request does not suit the present state of what it names. */
    CONFLICT,
    TOO_LARGE,
    /** The peer cannot serve this now, and did nothing; it may later. */
    UNAVAILABLE,
    /** The peer did not answer. It may have acted on the request all the same. */
    UNREACHABLE,
    /** The peer failed, or its answer made no sense. */
    INTERNAL
  }

  private final Kind kind;

  public HeddleException(Kind kind, String message) {
    this(kind, message, null);
  }

  public HeddleException(Kind kind, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.kind = kind;
  }

  public Kind kind() {
    return kind;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
