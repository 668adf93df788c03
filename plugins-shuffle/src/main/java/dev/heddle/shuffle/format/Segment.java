package dev.heddle.shuffle.format;

import java.nio.ByteBuffer;

/**
 * Describes one partition of one map's output.
 *
 * @param stored its bytes in the file and on the wire
 * @param raw its bytes once decompressed
 * @param checksum the CRC32C of the stored bytes; 0 for {@link #IFILE}, which carries its own
 */
public record Segment(long stored, long raw, int checksum, byte encoding) {
  /** Records, each the key's and the value's length as varints and then their bytes. */
  public static final byte PLAIN = 0;

  /** The same bytes, cut into LZ4 blocks. */
  public static final byte LZ4 = 1;

  /** Whatever a map of Hadoop's wrote. */
  public static final byte IFILE = 2;

  public static final int BYTES = 21;

  public static Segment read(ByteBuffer in) {
    return new Segment(in.getLong(), in.getLong(), in.getInt(), in.get());
  }

  public void write(ByteBuffer out) {
    out.putLong(stored).putLong(raw).putInt(checksum).put(encoding);
  }
}
