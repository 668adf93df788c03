package dev.heddle.shuffle.merge;

import dev.heddle.shuffle.format.Segment;
import dev.heddle.spi.sort.RecordWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Encodes records as one segment after another. */
public final class RunWriter implements RecordWriter {
  /** What one holds, at most. */
  static final int BYTES = 128 * 1024;

  /** A reader holds a record in one array. */
  static final int MAX_RECORD_BYTES = Integer.MAX_VALUE - 64;

  /** Two varints. */
  static final int MAX_LENGTHS_BYTES = 10;

  private final OutputStream out;
  private final @Nullable Lz4Blocks lz4;
  private final byte[] block;
  private final CRC32C crc = new CRC32C();
  private int used;
  private long stored;
  private long raw;

  public RunWriter(OutputStream out, boolean compress) {
    this.out = out;
    lz4 = compress ? new Lz4Blocks() : null;
    block = new byte[compress ? Lz4Blocks.BLOCK_BYTES : BYTES];
  }

  @Override
  public void write(
      byte[] key, int keyOffset, int keyLength, byte[] value, int valueOffset, int valueLength)
      throws IOException {
    if ((long) keyLength + valueLength > MAX_RECORD_BYTES) {
      throw new IOException("a record may have at most " + MAX_RECORD_BYTES + " bytes");
    }
    if (block.length - used < MAX_LENGTHS_BYTES) {
      flush();
    }
    putLength(keyLength);
    putLength(valueLength);
    put(key, keyOffset, keyLength);
    put(value, valueOffset, valueLength);
  }

  /** Describes what has been written since the last call. */
  public Segment endSegment() throws IOException {
    flush();
    Segment segment =
        new Segment(stored, raw, (int) crc.getValue(), lz4 == null ? Segment.PLAIN : Segment.LZ4);
    stored = 0;
    raw = 0;
    crc.reset();
    return segment;
  }

  private void putLength(int length) {
    int rest = length;
    for (; rest >= 0x80; rest >>>= 7) {
      block[used++] = (byte) (rest | 0x80);
    }
    block[used++] = (byte) rest;
  }

  private void put(byte[] bytes, int offset, int length) throws IOException {
    int done = 0;
    while (length - done > block.length - used) {
      int room = block.length - used;
      System.arraycopy(bytes, offset + done, block, used, room);
      used += room;
      done += room;
      flush();
    }
    System.arraycopy(bytes, offset + done, block, used, length - done);
    used += length - done;
  }

  private void flush() throws IOException {
    if (used > 0) {
      ByteBuffer bytes = lz4 == null ? ByteBuffer.wrap(block, 0, used) : lz4.pack(block, used);
      byte[] array = bytes.array();
      crc.update(array, 0, bytes.limit());
      out.write(array, 0, bytes.limit());
      stored += bytes.limit();
      raw += used;
      used = 0;
    }
  }
}
