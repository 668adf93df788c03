package dev.heddle.sort;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Reads and writes the records in an arena, by the address of their {@link Header}. */
final class Records {
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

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
    if (key == value && keyOffset + keyLength == valueOffset) {
      copyIn(arena, keyAt, key, keyOffset, keyLength + valueLength);
    } else {
      copyIn(arena, keyAt, key, keyOffset, keyLength);
      copyIn(arena, keyAt + keyLength, value, valueOffset, valueLength);
    }
  }

  /** A bulk copy is slow to start, so a short one is made of two words, which may overlap. */
  private static void copyIn(ByteBuffer arena, int address, byte[] source, int offset, int length) {
    if (length < Integer.BYTES || length > 2 * Long.BYTES) {
      arena.put(address, source, offset, length);
    } else if (length >= Long.BYTES) {
      int last = length - Long.BYTES;
      arena.putLong(address, (long) LONG.get(source, offset));
      arena.putLong(address + last, (long) LONG.get(source, offset + last));
    } else {
      int last = length - Integer.BYTES;
      arena.putInt(address, (int) INT.get(source, offset));
      arena.putInt(address + last, (int) INT.get(source, offset + last));
    }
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
    copyIn(
        arena,
        address + Header.bytes(word) + keyLength(arena, address, word),
        value,
        offset,
        length);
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
