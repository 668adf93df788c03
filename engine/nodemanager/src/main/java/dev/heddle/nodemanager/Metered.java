package dev.heddle.nodemanager;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SeekableByteChannel;

/** Limits how much of an archive a library may read while it is filling memory with it. */
final class Metered {
  private long left = Long.MAX_VALUE;
  private String complaint = "";

  void limit(int megabytes, String what) {
    left = (long) megabytes << 20;
    complaint = "it has " + what + " of more than " + megabytes + " MiB";
  }

  void lift() {
    left = Long.MAX_VALUE;
  }

  int add(int count) throws IOException {
    left -= Math.max(0, count);
    if (left < 0) {
      throw new IOException(complaint);
    }
    return count;
  }

  /** It has no marks, and skips by reading, so nothing gets past the meter. */
  static final class Stream extends InputStream {
    final Metered meter = new Metered();
    private final InputStream in;
    private long zeros;

    /** Whether the input ran out with no block of zeros, a tar's end, before that. */
    boolean exhausted;

    Stream(InputStream in) {
      this.in = in;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      int count = meter.add(in.read(buffer, offset, length));
      int end = count;
      while (end > 0 && buffer[offset + end - 1] == 0) {
        end--;
      }
      zeros = (end > 0 ? 0 : zeros) + (count - end);
      exhausted = count < 0 && zeros < 512;
      return count;
    }
  }

  /** For reading only. */
  static final class Channel implements SeekableByteChannel {
    final Metered meter = new Metered();
    private final SeekableByteChannel in;

    Channel(SeekableByteChannel in) {
      this.in = in;
    }

    @Override
    public int read(ByteBuffer buffer) throws IOException {
      return meter.add(in.read(buffer));
    }

    @Override
    public int write(ByteBuffer buffer) throws IOException {
      return in.write(buffer);
    }

    @Override
    public long position() throws IOException {
      return in.position();
    }

    @Override
    public SeekableByteChannel position(long position) throws IOException {
      in.position(position);
      return this;
    }

    @Override
    public long size() throws IOException {
      return in.size();
    }

    @Override
    public SeekableByteChannel truncate(long size) throws IOException {
      in.truncate(size);
      return this;
    }

    @Override
    public boolean isOpen() {
      return in.isOpen();
    }

    @Override
    public void close() throws IOException {
      in.close();
    }
  }
}
