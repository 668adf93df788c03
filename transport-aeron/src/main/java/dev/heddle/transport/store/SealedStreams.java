package dev.heddle.transport.store;

import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Streams of chained, sealed blocks, each after its length. Closing one closes nothing beneath. */
final class SealedStreams {
  private static final int BLOCK_BYTES = 16 << 10;

  private SealedStreams() {}

  /** It must be flushed. */
  static DataOutputStream writing(OutputStream target, Seal seal, byte[] context) {
    return new DataOutputStream(
        new BufferedOutputStream(new Writer(target, seal, context), BLOCK_BYTES));
  }

  static DataInputStream reading(InputStream source, Seal seal, byte[] context) {
    return new DataInputStream(new Reader(source, seal, context));
  }

  private static final class Writer extends OutputStream {
    private final OutputStream target;
    private final Seal seal;
    private byte[] context;

    Writer(OutputStream target, Seal seal, byte[] context) {
      this.target = target;
      this.seal = seal;
      this.context = context;
    }

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      for (int at = offset; at < offset + length; at += BLOCK_BYTES) {
        byte[] block = Arrays.copyOfRange(bytes, at, Math.min(at + BLOCK_BYTES, offset + length));
        byte[] sealed = seal.seal(context, block, block.length);
        context = Seal.tagOf(sealed);
        ByteBuffer framed = ByteBuffer.allocate(Integer.BYTES + sealed.length);
        target.write(framed.putInt(sealed.length).put(sealed).array());
      }
    }
  }

  private static final class Reader extends InputStream {
    private final DataInputStream source;
    private final Seal seal;
    private byte[] context;
    private ByteBuffer block = ByteBuffer.allocate(0);

    Reader(InputStream source, Seal seal, byte[] context) {
      this.source = new DataInputStream(source);
      this.seal = seal;
      this.context = context;
    }

    @Override
    public int read() throws IOException {
      return Byte.toUnsignedInt(filled().get());
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      int taken = length == 0 ? 0 : Math.min(length, filled().remaining());
      block.get(bytes, offset, taken);
      return taken;
    }

    /** What is read says where it ends, so the end of the source is always an error. */
    private ByteBuffer filled() throws IOException {
      if (!block.hasRemaining()) {
        int length = source.readInt();
        if (length <= Seal.OVERHEAD || length > BLOCK_BYTES + Seal.OVERHEAD) {
          throw new IOException("a block's length is impossible");
        }
        byte[] sealed = new byte[length];
        source.readFully(sealed);
        byte[] plain = seal.open(context, sealed);
        if (plain == null) {
          throw new IOException("a block's seal is broken");
        }
        context = Seal.tagOf(sealed);
        block = ByteBuffer.wrap(plain);
      }
      return block;
    }
  }
}
