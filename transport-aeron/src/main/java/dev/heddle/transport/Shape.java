package dev.heddle.transport;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.heddle.transport.wire.GroupSizeEncodingDecoder;
import java.util.Arrays;
import org.agrona.DirectBuffer;

/** The layout of a message or of a group's entry: fixed fields, then groups, then data. */
final class Shape {
  private static final String[] FAULTS = {
    "it is cut short",
    "a block is smaller than its fields",
    "an enum has an unknown value",
    "a group has more entries than the limit",
    "a name, text or token is longer than its limit"
  };
  private static final int TRUNCATED = ~0;
  private static final int SMALL_BLOCK = ~1;
  private static final int BAD_ENUM = ~2;
  private static final int LONG_GROUP = ~3;
  private static final int LONG_DATA = ~4;

  private final int minBlockLength;
  private int[] enumOffsets = {};
  private int[] enumSizes = {};
  private Shape[] groups = {};
  private long[] dataLimits = {};

  Shape(int minBlockLength) {
    this.minBlockLength = minBlockLength;
  }

  /** Adds a one-byte enum whose values count from 0 and end with SBE's null constant. */
  Shape withEnum(int offset, Enum<?>[] values) {
    enumOffsets = Arrays.copyOf(enumOffsets, enumOffsets.length + 1);
    enumSizes = Arrays.copyOf(enumSizes, enumOffsets.length);
    enumOffsets[enumOffsets.length - 1] = offset;
    enumSizes[enumSizes.length - 1] = values.length - 1;
    return this;
  }

  Shape withGroups(Shape... entries) {
    groups = entries;
    return this;
  }

  Shape withData(long... maxLengths) {
    dataLimits = maxLengths;
    return this;
  }

  static String describe(int fault) {
    return FAULTS[~fault];
  }

  /**
   * Walks the bytes without passing {@code end}. Every entry takes at least a byte, so the cost is
   * bounded by the length.
   *
   * @return the offset just past them, or a negative fault for {@link #describe}
   */
  int skip(DirectBuffer buffer, int offset, int end, int blockLength) {
    if (blockLength < minBlockLength) {
      return SMALL_BLOCK;
    }
    if (blockLength > end - offset) {
      return TRUNCATED;
    }
    for (int i = 0; i < enumOffsets.length; i++) {
      if (Byte.toUnsignedInt(buffer.getByte(offset + enumOffsets[i])) >= enumSizes[i]) {
        return BAD_ENUM;
      }
    }
    int at = offset + blockLength;
    for (int i = 0; i < groups.length && at >= 0; i++) {
      at = groups[i].skipGroup(buffer, at, end);
    }
    for (int i = 0; i < dataLimits.length && at >= 0; i++) {
      at = skipData(buffer, at, end, dataLimits[i]);
    }
    return at;
  }

  private int skipGroup(DirectBuffer buffer, int offset, int end) {
    int at = offset + GroupSizeEncodingDecoder.ENCODED_LENGTH;
    if (at > end) {
      return TRUNCATED;
    }
    int blockLength = Short.toUnsignedInt(buffer.getShort(offset, LITTLE_ENDIAN));
    long count = Integer.toUnsignedLong(buffer.getInt(offset + Short.BYTES, LITTLE_ENDIAN));
    if (count > GroupSizeEncodingDecoder.numInGroupMaxValue()) {
      return LONG_GROUP;
    }
    for (long i = 0; i < count && at >= 0; i++) {
      at = skip(buffer, at, end, blockLength);
    }
    return at;
  }

  private static int skipData(DirectBuffer buffer, int offset, int end, long limit) {
    int at = offset + Integer.BYTES;
    if (at > end) {
      return TRUNCATED;
    }
    long length = Integer.toUnsignedLong(buffer.getInt(offset, LITTLE_ENDIAN));
    if (length > limit) {
      return LONG_DATA;
    }
    return length > end - at ? TRUNCATED : at + (int) length;
  }
}
