package dev.heddle.spi.policy;

/** A policy turns a submission away. The message is shown to the submitter. */
public final class RejectedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public RejectedException(String reason) {
    super(reason);
  }
}
