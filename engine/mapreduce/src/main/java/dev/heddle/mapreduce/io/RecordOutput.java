package dev.heddle.mapreduce.io;

import dev.heddle.spi.sort.RecordWriter;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;

/** Writes a part of the output: each record's key, its value and, for text, a line end. */
public final class RecordOutput implements RecordWriter, Closeable {
  private static final int BUFFER_BYTES = 256 << 10;

  private final WritableByteChannel channel;
  private final boolean lines;
  private final byte[] buffer = new byte[BUFFER_BYTES];
  private int filled;
  private long records;
  private long bytes;

  public RecordOutput(WritableByteChannel channel, boolean lines) {
    this.channel = channel;
    this.lines = lines;
  }

  @Override
  public void write(
      byte[] key, int keyOffset, int keyLength, byte[] value, int valueOffset, int valueLength)
      throws IOException {
    if (key == value && keyOffset + keyLength == valueOffset) {
      put(key, keyOffset, keyLength + valueLength);
    } else {
      put(key, keyOffset, keyLength);
      put(value, valueOffset, valueLength);
    }
    if (lines) {
      if (filled == BUFFER_BYTES) {
        flush();
      }
      buffer[filled++] = '\n';
    }
    records++;
  }

  public long records() {
    return records;
  }

  public long bytes() {
    return bytes + filled;
  }

  @Override
  public void close() throws IOException {
    try (channel) {
      flush();
    }
  }

  private void put(byte[] from, int offset, int length) throws IOException {
    if (length > BUFFER_BYTES - filled) {
      putAcrossFlushes(from, offset, length);
    } else {
      System.arraycopy(from, offset, buffer, filled, length);
      filled += length;
    }
  }

  /** Only full buffers are written, because the kernel is quickest with whole pages. */
  private void putAcrossFlushes(byte[] from, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      if (filled == BUFFER_BYTES) {
        flush();
      }
      int count = Math.min(length - done, BUFFER_BYTES - filled);
      System.arraycopy(from, offset + done, buffer, filled, count);
      filled += count;
      done += count;
    }
  }

  private void flush() throws IOException {
    ByteBuffer pending = ByteBuffer.wrap(buffer, 0, filled);
    bytes += filled;
    filled = 0;
    while (pending.hasRemaining()) {
      channel.write(pending);
    }
  }
}
