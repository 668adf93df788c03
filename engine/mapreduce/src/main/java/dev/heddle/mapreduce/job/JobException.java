package dev.heddle.mapreduce.job;

/** Ends a job for a cause that another attempt would meet too. Its message is fit for a user. */
public final class JobException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final boolean refusal;

  private JobException(String message, boolean refusal) {
    super(message);
    this.refusal = refusal;
  }

  /** The request, a setting or the input is wrong. */
  public static JobException refusal(String message) {
    return new JobException(message, true);
  }

  public static JobException failure(String message) {
    return new JobException(message, false);
  }

  public boolean isRefusal() {
    return refusal;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
