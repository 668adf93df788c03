package dev.heddle.protocol;

import org.jspecify.annotations.Nullable;

/**
 * Names an application, as {@code application_1405950053048_0016}.
 *
 * @param clusterTimestamp when the ResourceManager that issued the id started
 */
public record ApplicationId(long clusterTimestamp, int id) implements Comparable<ApplicationId> {
  public ApplicationId {
    Checks.notNegative("the cluster timestamp", clusterTimestamp);
    Checks.notNegative("the application's number", id);
  }

  /** Reads the text form, or throws {@link IllegalArgumentException}. */
  public static ApplicationId parse(String text) {
    try {
      long[] numbers = IdText.numbers(text.strip(), "application_", 2);
      return new ApplicationId(numbers[0], Math.toIntExact(numbers[1]));
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw IdText.malformed(text, "an application id", "application_1405950053048_0016");
    }
  }

  @Override
  public int compareTo(ApplicationId other) {
    int order = Long.compare(clusterTimestamp, other.clusterTimestamp);
    return order != 0 ? order : Integer.compare(id, other.id);
  }

  // The ids spell out equals and hashCode: a record's own cost tens of milliseconds on first use.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ApplicationId that && compareTo(that) == 0;
  }

  @Override
  public int hashCode() {
    return 31 * Long.hashCode(clusterTimestamp) + id;
  }

  @Override
  public String toString() {
    return "application_" + clusterTimestamp + "_" + IdText.padded(id, 4);
  }
}
