package dev.heddle.shuffle.merge;

import dev.heddle.shuffle.format.Segment;
import dev.heddle.spi.sort.RecordReader;
import java.io.IOException;

/** Decodes what a {@link RunWriter} wrote. */
final class RunReader implements RecordReader {
  private final ByteSource source;
  private final int usualBytes;
  private byte[] buffer;
  private long unread;
  private int position;
  private int limit;
  private int keyOffset;
  private int keyLength;
  private int valueLength;

  RunReader(Segment segment, ByteSource stored, int bufferBytes) {
    source = segment.encoding() == Segment.LZ4 ? Lz4Blocks.unpack(stored, segment.raw()) : stored;
    unread = segment.raw();
    usualBytes = (int) Math.min(unread, bufferBytes);
    buffer = new byte[usualBytes];
  }

  /** What a reader of that segment holds on the heap, apart from a large record. */
  static long bytesFor(long raw, boolean compressed, int bufferBytes) {
    return Math.min(raw, bufferBytes) + (compressed ? 2 * Math.min(raw, Lz4Blocks.BLOCK_BYTES) : 0);
  }

  static IOException corrupt() {
    return new IOException("the records of a map's output are corrupt");
  }

  @Override
  public boolean next() throws IOException {
    if (limit - position < RunWriter.MAX_LENGTHS_BYTES) {
      if (unread > 0) {
        fill(Math.min(RunWriter.MAX_LENGTHS_BYTES, limit - position + unread));
      } else if (position == limit) {
        return false;
      }
    }
    keyLength = readLength();
    valueLength = readLength();
    long size = (long) keyLength + valueLength;
    if (size > limit - position) {
      fill(size);
    }
    keyOffset = position;
    position += (int) size;
    return true;
  }

  private int readLength() throws IOException {
    int length = 0;
    for (int shift = 0; position < limit && shift < Integer.SIZE; shift += 7) {
      byte next = buffer[position++];
      length |= (next & 0x7f) << shift;
      if (next >= 0 && length >= 0) {
        return length;
      }
    }
    throw corrupt();
  }

  /** The buffer grows for a large record, and shrinks again after it. */
  private void fill(long needed) throws IOException {
    int kept = limit - position;
    if (needed > Math.min(kept + unread, RunWriter.MAX_RECORD_BYTES)) {
      throw corrupt();
    }
    int size = (int) Math.max(needed, usualBytes);
    byte[] next = size == buffer.length ? buffer : new byte[size];
    System.arraycopy(buffer, position, next, 0, kept);
    int count = (int) Math.min(unread, size - kept);
    source.read(next, kept, count);
    buffer = next;
    unread -= count;
    position = 0;
    limit = kept + count;
  }

  @Override
  public byte[] key() {
    return buffer;
  }

  @Override
  public int keyOffset() {
    return keyOffset;
  }

  @Override
  public int keyLength() {
    return keyLength;
  }

  @Override
  public byte[] value() {
    return buffer;
  }

  @Override
  public int valueOffset() {
    return keyOffset + keyLength;
  }

  @Override
  public int valueLength() {
    return valueLength;
  }

  @Override
  public void close() throws IOException {
    source.close();
  }
}
