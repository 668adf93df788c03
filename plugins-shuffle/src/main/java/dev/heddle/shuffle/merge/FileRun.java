package dev.heddle.shuffle.merge;

import dev.heddle.shuffle.format.Segment;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/** A run in the reducer's scratch folder. Its checksum is tested before its last bytes are used. */
record FileRun(Path path, Segment segment, int bufferBytes) implements Run {
  @Override
  public RunReader open() throws IOException {
    return new RunReader(segment, new Source(Files.newInputStream(path)), bufferBytes);
  }

  @Override
  public void discard() throws IOException {
    Files.deleteIfExists(path);
  }

  private final class Source implements ByteSource {
    /** The JDK keeps a direct buffer as large as a thread's largest read. */
    private static final int MAX_READ_BYTES = 128 * 1024;

    private final InputStream in;
    private final CRC32C crc = new CRC32C();
    private long unread = segment.stored();

    Source(InputStream in) {
      this.in = in;
    }

    @Override
    public void read(byte[] into, int offset, int length) throws IOException {
      for (int done = 0; done < length; ) {
        int count = in.read(into, offset + done, Math.min(length - done, MAX_READ_BYTES));
        if (count < 0) {
          throw new EOFException(path + " has been cut short");
        }
        done += count;
      }
      crc.update(into, offset, length);
      unread -= length;
      if (unread <= 0 && (int) crc.getValue() != segment.checksum()) {
        throw new IOException(path + " fails its checksum; this node's disk may be faulty");
      }
    }

    @Override
    public void close() throws IOException {
      in.close();
    }
  }
}
