package dev.heddle.sort.hadoop;

import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/** What a serializer writes into. The JDK's and Hadoop's buffers take a lock for every write. */
final class SerialBuffer extends OutputStream {
  private static final int MAX_BYTES = 2047 << 20;

  private byte[] bytes = new byte[1024];
  private int length;

  /** Hadoop uses a {@code DataOutputStream} as it is, and would wrap anything else in its own. */
  @SuppressWarnings("UnsynchronizedOverridesSynchronized")
  DataOutputStream asData() {
    return new DataOutputStream(this) {
      @Override
      public void write(int value) throws IOException {
        SerialBuffer.this.write(value);
      }

      @Override
      public void write(byte[] source, int offset, int count) throws IOException {
        SerialBuffer.this.write(source, offset, count);
      }
    };
  }

  @Override
  public void write(int value) throws IOException {
    reserve(1);
    bytes[length++] = (byte) value;
  }

  @Override
  public void write(byte[] source, int offset, int count) throws IOException {
    reserve(count);
    System.arraycopy(source, offset, bytes, length, count);
    length += count;
  }

  private void reserve(int count) throws IOException {
    if (count > bytes.length - length) {
      long needed = (long) length + count;
      if (needed > MAX_BYTES) {
        throw new IOException("a record is over the limit of 2047 MiB");
      }
      bytes = Arrays.copyOf(bytes, (int) Math.min(needed + length / 2, MAX_BYTES));
    }
  }

  byte[] bytes() {
    return bytes;
  }

  int length() {
    return length;
  }

  void clear() {
    length = 0;
  }
}
