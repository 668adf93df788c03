package dev.heddle.sort.hadoop;

import org.apache.hadoop.io.WritableUtils;

/**
 * The length with which a serialized key starts. It is taken off for sorting, so that the rest
 * sorts as plain bytes, and put back for Hadoop.
 */
enum Framing {
  NONE,
  /** As in {@code Text}. */
  VARIABLE,
  /** Four bytes, as in {@code BytesWritable}. */
  FIXED;

  static final int MAX_BYTES = 5;

  /** The size of the length with which these bytes start. */
  int sizeIn(byte[] key) {
    return this == VARIABLE ? WritableUtils.decodeVIntSize(key[0]) : sizeFor(0);
  }

  int sizeFor(int length) {
    return this == VARIABLE ? variableSize(length) : this == FIXED ? Integer.BYTES : 0;
  }

  /** Returns the position after the length. */
  int put(byte[] target, int position, int length) {
    return this == VARIABLE
        ? putVariable(target, position, length)
        : putBigEndian(target, position, length, sizeFor(length));
  }

  /** Writes Hadoop's variable-length form of a number that is not negative. */
  static int putVariable(byte[] target, int position, int number) {
    if (number <= Byte.MAX_VALUE) {
      target[position] = (byte) number;
      return position + 1;
    }
    int digits = variableSize(number) - 1;
    target[position] = (byte) (-112 - digits);
    return putBigEndian(target, position + 1, number, digits);
  }

  private static int variableSize(int number) {
    return number <= Byte.MAX_VALUE ? 1 : WritableUtils.getVIntSize(number);
  }

  private static int putBigEndian(byte[] target, int position, int number, int digits) {
    for (int digit = digits - 1; digit >= 0; digit--) {
      target[position++] = (byte) (number >>> (Byte.SIZE * digit));
    }
    return position;
  }
}
