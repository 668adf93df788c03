package dev.heddle.sort;

import dev.heddle.spi.sort.RecordReader;
import dev.heddle.spi.sort.RecordWriter;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A reader whose current record lies in one array, the value straight after the key. */
abstract class Cursor implements RecordReader {
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int SHORT_RECORD = 3 * Long.BYTES;

  byte[] bytes = new byte[SHORT_RECORD];
  int partition;
  int keyOffset;
  int keyLength;
  int valueLength;

  /** Lets a long sort or merge be cancelled. */
  static void checkInterrupt() throws InterruptedIOException {
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException("the sort was interrupted");
    }
  }

  /** Shares the other's current record. */
  final void pointAt(Cursor other) {
    // Storing a reference costs a write barrier.
    if (bytes != other.bytes) {
      bytes = other.bytes;
    }
    partition = other.partition;
    keyOffset = other.keyOffset;
    keyLength = other.keyLength;
    valueLength = other.valueLength;
  }

  /** Copies a record out of an arena, with its value or without. */
  final void load(ByteBuffer arena, int address, boolean withValue) {
    int word = Records.word(arena, address);
    partition = Records.partition(arena, address, word);
    keyLength = Records.keyLength(arena, address, word);
    valueLength = withValue ? Records.valueLength(arena, address, word) : 0;
    int from = address + Header.bytes(word);
    int length = keyLength + valueLength;
    if (length <= SHORT_RECORD) {
      // A bulk copy takes longer than this just to start.
      WORD.set(bytes, 0, arena.getLong(from));
      WORD.set(bytes, Long.BYTES, arena.getLong(from + Long.BYTES));
      if (length > 2 * Long.BYTES) {
        WORD.set(bytes, 2 * Long.BYTES, arena.getLong(from + 2 * Long.BYTES));
      }
      return;
    }
    if (bytes.length < length) {
      bytes = new byte[roomFor(length)];
    }
    arena.get(from, bytes, 0, length);
  }

  /** A little more than is needed, so that growing records do not each need a new array. */
  static int roomFor(int length) {
    return length + Math.min(length / 4, 1 << 19);
  }

  final void writeTo(RecordWriter out) throws IOException {
    out.write(bytes, keyOffset, keyLength, bytes, keyOffset + keyLength, valueLength);
  }

  @Override
  public final byte[] key() {
    return bytes;
  }

  @Override
  public final int keyOffset() {
    return keyOffset;
  }

  @Override
  public final int keyLength() {
    return keyLength;
  }

  @Override
  public final byte[] value() {
    return bytes;
  }

  @Override
  public final int valueOffset() {
    return keyOffset + keyLength;
  }

  @Override
  public final int valueLength() {
    return valueLength;
  }
}
