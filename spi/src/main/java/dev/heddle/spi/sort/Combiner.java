package dev.heddle.spi.sort;

import java.io.IOException;

/**
 * Shrinks the records of one key. It may be applied any number of times, or never, to any part of
 * them, by one thread at a time.
 */
@FunctionalInterface
public interface Combiner {
  /** Reads a group of records with equal keys, and writes records with that key in their place. */
  void combine(RecordReader group, RecordWriter out) throws IOException;

  /**
   * Merges a value into another of the same key, in place, as a fixed-width sum can.
   *
   * @return false, with nothing changed, if the result would not have the same length
   */
  default boolean fold(
      byte[] total,
      int totalOffset,
      int totalLength,
      byte[] value,
      int valueOffset,
      int valueLength) {
    return false;
  }
}
