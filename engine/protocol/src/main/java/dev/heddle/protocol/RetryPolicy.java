package dev.heddle.protocol;

import java.time.Duration;
import java.util.Collections;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * When a node runs a container's command again, in the same container and working folder. A
 * container that was stopped, or killed for its memory, is never run again.
 */
public final class RetryPolicy {
  /** As a number of retries: no limit. */
  public static final int FOREVER = -1;

  public static final RetryPolicy NEVER = new RetryPolicy(0, Duration.ZERO, Set.of());

  private static final int MAX_EXIT_CODE = 255;
  private static final Duration MAX_INTERVAL = Duration.ofDays(365);

  private final int retries;
  private final Duration interval;
  private final Set<Integer> exitCodes;

  private RetryPolicy(int retries, Duration interval, Set<Integer> exitCodes) {
    this.retries = retries;
    this.interval = interval;
    this.exitCodes = Collections.unmodifiableSet(new TreeSet<>(exitCodes));
  }

  /** After any exit code but 0. The node may lengthen a short interval. */
  public static RetryPolicy always(int retries, Duration interval) {
    return of(retries, interval, Set.of());
  }

  /** After one of these exit codes. */
  public static RetryPolicy onExitCodes(Set<Integer> exitCodes, int retries, Duration interval) {
    Checks.that(
        !exitCodes.isEmpty()
            && exitCodes.stream().allMatch(code -> code >= 1 && code <= MAX_EXIT_CODE),
        "a retry policy needs one or more exit codes, each from 1 to " + MAX_EXIT_CODE);
    return of(retries, interval, exitCodes);
  }

  private static RetryPolicy of(int retries, Duration interval, Set<Integer> exitCodes) {
    Checks.that(retries >= FOREVER, "the number of retries must be 0 or more, or -1 for no limit");
    Checks.that(
        !interval.isNegative() && interval.compareTo(MAX_INTERVAL) <= 0,
        "the interval between retries must be from 0 to 365 days");
    return retries == 0
        ? NEVER
        : new RetryPolicy(retries, Duration.ofMillis(interval.toMillis()), exitCodes);
  }

  /** How many runs may follow the first, or {@link #FOREVER}. */
  public int retries() {
    return retries;
  }

  public Duration interval() {
    return interval;
  }

  /** Empty if any failure is retried. */
  public Set<Integer> exitCodes() {
    return exitCodes;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RetryPolicy that
        && retries == that.retries
        && interval.equals(that.interval)
        && exitCodes.equals(that.exitCodes);
  }

  @Override
  public int hashCode() {
    return Objects.hash(retries, interval, exitCodes);
  }

  @Override
  public String toString() {
    return "RetryPolicy[retries=" + retries + ", " + interval + ", exitCodes=" + exitCodes + "]";
  }
}
