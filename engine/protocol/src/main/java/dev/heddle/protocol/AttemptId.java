package dev.heddle.protocol;

import org.jspecify.annotations.Nullable;

/**
 * Names one try at running an application, as {@code appattempt_1405950053048_0016_000001}.
 *
 * @param attempt counts from 1
 */
public record AttemptId(ApplicationId applicationId, int attempt) implements Comparable<AttemptId> {
  public AttemptId {
    Checks.notNegative("the attempt's number", attempt);
  }

  /** Reads the text form, or throws {@link IllegalArgumentException}. */
  public static AttemptId parse(String text) {
    try {
      return of(IdText.numbers(text.strip(), "appattempt_", 3));
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw IdText.malformed(text, "an attempt id", "appattempt_1405950053048_0016_000001");
    }
  }

  static AttemptId of(long[] numbers) {
    return new AttemptId(
        new ApplicationId(numbers[0], Math.toIntExact(numbers[1])), Math.toIntExact(numbers[2]));
  }

  @Override
  public int compareTo(AttemptId other) {
    int order = applicationId.compareTo(other.applicationId);
    return order != 0 ? order : Integer.compare(attempt, other.attempt);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof AttemptId that && compareTo(that) == 0;
  }

  @Override
  public int hashCode() {
    return 31 * applicationId.hashCode() + attempt;
  }

  @Override
  public String toString() {
    return "appattempt_"
        + applicationId.clusterTimestamp()
        + "_"
        + IdText.padded(applicationId.id(), 4)
        + "_"
        + IdText.padded(attempt, 6);
  }
}
