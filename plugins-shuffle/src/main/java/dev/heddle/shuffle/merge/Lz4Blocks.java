package dev.heddle.shuffle.merge;

import java.io.IOException;
import java.nio.ByteBuffer;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;

/**
 * A stream cut into blocks: the raw and the stored length, each in two bytes, and then the stored
 * bytes. A block that LZ4 cannot shrink is stored as it is, with equal lengths.
 */
final class Lz4Blocks {
  static final int BLOCK_BYTES = 32 * 1024;

  private static final int HEADER_BYTES = 4;

  /** Plain Java, for which no JDK prints a warning. */
  private static final LZ4Factory FACTORY = LZ4Factory.safeInstance();

  private final LZ4Compressor compressor = FACTORY.fastCompressor();
  private final byte[] packed =
      new byte[HEADER_BYTES + compressor.maxCompressedLength(BLOCK_BYTES)];

  /** Returns the packed block, which is good until the next call. */
  ByteBuffer pack(byte[] block, int length) {
    int stored = compressor.compress(block, 0, length, packed, HEADER_BYTES);
    if (stored >= length) {
      stored = length;
      System.arraycopy(block, 0, packed, HEADER_BYTES, length);
    }
    return ByteBuffer.wrap(packed, 0, HEADER_BYTES + stored)
        .putShort(0, (short) length)
        .putShort(Short.BYTES, (short) stored);
  }

  static ByteSource unpack(ByteSource source, long rawBytes) {
    return new Unpacker(source, (int) Math.min(rawBytes, BLOCK_BYTES));
  }

  private static final class Unpacker implements ByteSource {
    private final ByteSource source;
    private final byte[] packed;
    private final byte[] block;
    private int position;
    private int limit;

    Unpacker(ByteSource source, int blockBytes) {
      this.source = source;
      packed = new byte[Math.max(HEADER_BYTES, blockBytes)];
      block = new byte[blockBytes];
    }

    @Override
    public void read(byte[] into, int offset, int length) throws IOException {
      for (int done = 0; done < length; ) {
        if (position == limit) {
          nextBlock();
        }
        int count = Math.min(length - done, limit - position);
        System.arraycopy(block, position, into, offset + done, count);
        position += count;
        done += count;
      }
    }

    private void nextBlock() throws IOException {
      source.read(packed, 0, HEADER_BYTES);
      ByteBuffer header = ByteBuffer.wrap(packed);
      int raw = Short.toUnsignedInt(header.getShort());
      int stored = Short.toUnsignedInt(header.getShort());
      if (raw == 0 || raw > block.length || stored > raw) {
        throw RunReader.corrupt();
      }
      source.read(stored == raw ? block : packed, 0, stored);
      try {
        if (stored < raw
            && FACTORY.safeDecompressor().decompress(packed, 0, stored, block, 0, raw) != raw) {
          throw RunReader.corrupt();
        }
      } catch (LZ4Exception e) {
        throw new IOException("a compressed block of map output is corrupt", e);
      }
      position = 0;
      limit = raw;
    }

    @Override
    public void close() throws IOException {
      source.close();
    }
  }
}
