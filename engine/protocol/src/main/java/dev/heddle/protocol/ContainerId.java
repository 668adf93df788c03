package dev.heddle.protocol;

import org.jspecify.annotations.Nullable;

/**
 * Names a container, as {@code container_1405950053048_0016_01_000284}, or {@code
 * container_e03_1405950053048_0016_01_000284} in an epoch other than 0.
 *
 * @param id the {@link #epoch} in the upper 24 bits and the {@link #sequence} in the lower 40
 */
public record ContainerId(AttemptId attemptId, long id) implements Comparable<ContainerId> {
  private static final int SEQUENCE_BITS = 40;
  private static final long MAX_SEQUENCE = (1L << SEQUENCE_BITS) - 1;
  private static final int MAX_EPOCH = (1 << 23) - 1;

  public ContainerId {
    Checks.notNegative("the container's number", id);
  }

  public static ContainerId of(AttemptId attemptId, int epoch, long sequence) {
    Checks.that(epoch >= 0 && epoch <= MAX_EPOCH, "the epoch is out of range");
    Checks.that(sequence >= 0 && sequence <= MAX_SEQUENCE, "the sequence is out of range");
    return new ContainerId(attemptId, (long) epoch << SEQUENCE_BITS | sequence);
  }

  /** Reads the text form, or throws {@link IllegalArgumentException}. */
  public static ContainerId parse(String text) {
    try {
      String id = text.strip();
      String prefix = "container_";
      int epoch = 0;
      if (id.startsWith("container_e") && id.indexOf('_', prefix.length()) > 0) {
        int end = id.indexOf('_', prefix.length());
        epoch = Math.toIntExact(IdText.digits(id.substring(prefix.length() + 1, end)));
        prefix = id.substring(0, end + 1);
      }
      long[] numbers = IdText.numbers(id, prefix, 4);
      return of(AttemptId.of(numbers), epoch, numbers[3]);
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw IdText.malformed(text, "a container id", "container_1405950053048_0016_01_000284");
    }
  }

  public ApplicationId applicationId() {
    return attemptId.applicationId();
  }

  /** Which ResourceManager of the cluster's history granted the container. */
  public int epoch() {
    return (int) (id >>> SEQUENCE_BITS);
  }

  public long sequence() {
    return id & MAX_SEQUENCE;
  }

  @Override
  public int compareTo(ContainerId other) {
    int order = attemptId.compareTo(other.attemptId);
    return order != 0 ? order : Long.compare(id, other.id);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ContainerId that && compareTo(that) == 0;
  }

  @Override
  public int hashCode() {
    return 1_000_003 * attemptId.hashCode() + Long.hashCode(id);
  }

  @Override
  public String toString() {
    return "container_"
        + (epoch() == 0 ? "" : "e" + IdText.padded(epoch(), 2) + "_")
        + applicationId().clusterTimestamp()
        + "_"
        + IdText.padded(applicationId().id(), 4)
        + "_"
        + IdText.padded(attemptId.attempt(), 2)
        + "_"
        + IdText.padded(sequence(), 6);
  }
}
