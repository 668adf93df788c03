package dev.heddle.sort;

import java.nio.ByteBuffer;

/** Reads and writes the records in an arena, by the address of their {@link Header}. */
final class Records {
  private Records() {}

  static void put(
      ByteBuffer arena,
      int address,
      int partition,
      byte[] key,
      int keyOffset,
      int keyLength,
      byte[] value,
      int valueOffset,
      int valueLength) {
    int keyAt = address + putHeader(arena, address, partition, keyLength, valueLength);
    arena.put(keyAt, key, keyOffset, keyLength);
    arena.put(keyAt + keyLength, value, valueOffset, valueLength);
  }

  private static int putHeader(
      ByteBuffer arena, int address, int partition, int keyLength, int valueLength) {
    int word = Header.word(partition, keyLength, valueLength);
    arena.putInt(address, word);
    if (word == Header.LONG_FORM) {
      arena.putInt(address + Header.PARTITION_AT, partition);
      arena.putInt(address + Header.KEY_LENGTH_AT, keyLength);
      arena.putInt(address + Header.VALUE_LENGTH_AT, valueLength);
    }
    return Header.bytes(word);
  }

  /** Overwrites a value with another of the same length. */
  static void putValue(ByteBuffer arena, int address, byte[] value, int offset, int length) {
    int word = word(arena, address);
    arena.put(
        address + Header.bytes(word) + keyLength(arena, address, word), value, offset, length);
  }

  static void markDead(ByteBuffer arena, int address) {
    int word = arena.getInt(address);
    if (word == Header.LONG_FORM) {
      arena.putInt(address + Header.PARTITION_AT, Header.DEAD);
    } else {
      putHeader(arena, address, Header.DEAD, Header.keyLength(word), Header.valueLength(word));
    }
  }

  static int word(ByteBuffer arena, int address) {
    return arena.getInt(address);
  }

  static int partition(ByteBuffer arena, int address, int word) {
    return word == Header.LONG_FORM
        ? arena.getInt(address + Header.PARTITION_AT)
        : Header.partition(word);
  }

  static int keyLength(ByteBuffer arena, int address, int word) {
    return word == Header.LONG_FORM
        ? arena.getInt(address + Header.KEY_LENGTH_AT)
        : Header.keyLength(word);
  }

  static int valueLength(ByteBuffer arena, int address, int word) {
    return word == Header.LONG_FORM
        ? arena.getInt(address + Header.VALUE_LENGTH_AT)
        : Header.valueLength(word);
  }
}
