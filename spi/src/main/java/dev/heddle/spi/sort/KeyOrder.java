package dev.heddle.spi.sort;

/** The order of a job's keys. Any thread may call it. */
@FunctionalInterface
public interface KeyOrder {
  /** Unsigned bytes, a prefix first. A plugin may test for this instance to take a faster path. */
  @SuppressWarnings("ClassInitializationDeadlock") // Nothing else touches that class.
  KeyOrder BYTES = new ByteKeyOrder();

  /** Negative, zero or positive, as the left key sorts before, with or after the right one. */
  int compare(
      byte[] left, int leftOffset, int leftLength, byte[] right, int rightOffset, int rightLength);

  /**
   * A summary for radix sorts. Keys whose prefixes differ, as unsigned numbers, sort as those do;
   * equal prefixes say nothing. So a constant is always right, but slow.
   */
  default long prefix(byte[] key, int offset, int length) {
    return 0;
  }
}
