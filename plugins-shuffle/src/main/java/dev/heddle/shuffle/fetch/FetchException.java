package dev.heddle.shuffle.fetch;

import java.io.IOException;

/** A failure of the other side. Any other exception is the reducer's own, and ends the shuffle. */
public final class FetchException extends IOException {
  private static final long serialVersionUID = 1;

  final Fault fault;

  /** How long the service had been silent. */
  final long silentMillis;

  FetchException(Fault fault, String message, long silentMillis) {
    super(message);
    this.fault = fault;
    this.silentMillis = silentMillis;
  }

  FetchException(Fault fault, String message) {
    this(fault, message, 0);
  }

  public static FetchException badOutput(String message) {
    return new FetchException(Fault.OUTPUT, message);
  }
}
