package dev.heddle.sort;

/**
 * What precedes a record's key and value, in memory and in spill files. It is little-endian.
 *
 * <pre>
 * short: one int     bits 31-17: partition + 1 | 16-8: value length | 7-0: key length
 * long:  four ints   LONG_FORM | partition | key length | value length
 * </pre>
 */
final class Header {
  static final int SHORT_BYTES = 4;
  static final int LONG_BYTES = 16;
  static final int LONG_FORM = -1;
  static final int PARTITION_AT = 4;
  static final int KEY_LENGTH_AT = 8;
  static final int VALUE_LENGTH_AT = 12;

  /** The partition of a record that has been replaced. */
  static final int DEAD = -1;

  /** Of key and value together, which must fit one array. */
  static final int MAX_RECORD_BYTES = 2047 << 20;

  private Header() {}

  /** Returns the first int. */
  static int word(int partition, int keyLength, int valueLength) {
    return keyLength <= 0xff && valueLength <= 0x1ff && partition < 0x7ffe
        ? ((partition + 1) << 17) | (valueLength << 8) | keyLength
        : LONG_FORM;
  }

  static int bytes(int word) {
    return word == LONG_FORM ? LONG_BYTES : SHORT_BYTES;
  }

  static int partition(int shortWord) {
    return (shortWord >>> 17) - 1;
  }

  static int keyLength(int shortWord) {
    return shortWord & 0xff;
  }

  static int valueLength(int shortWord) {
    return (shortWord >>> 8) & 0x1ff;
  }
}
