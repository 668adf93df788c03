package dev.heddle.shuffle.format;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.zip.CRC32C;

/**
 * The one file in which a map leaves its output. Numbers are big-endian.
 *
 * <pre>
 * int magic, int version
 * the segments
 * for each partition: long offset, long stored, long raw, int checksum, byte encoding
 * int partitions, int CRC32C of the partitions' entries
 * </pre>
 */
public final class OutputFile {
  /** In the application's local folder. */
  public static final String FOLDER = "heddle-shuffle";

  public static final String SUFFIX = ".out";
  public static final int HEADER_BYTES = 8;

  private static final int FOOTER_BYTES = 8;
  private static final int MAGIC = 0x484d4f46; // HMOF
  private static final int VERSION = 1;

  private OutputFile() {}

  /** What a request calls the output; with {@link #SUFFIX}, its file's name. */
  public static String name(int map, int attempt) {
    return map + "_" + Integer.toUnsignedString(attempt);
  }

  public static void writeHeader(OutputStream out) throws IOException {
    out.write(ByteBuffer.allocate(HEADER_BYTES).putInt(MAGIC).putInt(VERSION).array());
  }

  public static void writeIndex(Index index, OutputStream out) throws IOException {
    out.write(index.bytes());
    out.write(
        ByteBuffer.allocate(FOOTER_BYTES).putInt(index.partitions()).putInt(crc(index)).array());
  }

  public static Index readIndex(FileChannel file) throws IOException {
    long size = file.size();
    if (size < HEADER_BYTES + FOOTER_BYTES) {
      throw new IOException("its file has been cut short");
    }
    ByteBuffer header = read(file, 0, ByteBuffer.allocate(HEADER_BYTES));
    if (header.getInt() != MAGIC) {
      throw new IOException("its file is not a map's output");
    }
    int version = header.getInt();
    if (version != VERSION) {
      throw new IOException(
          "its file has format version " + version + ", and this node reads only " + VERSION);
    }
    ByteBuffer footer = read(file, size - FOOTER_BYTES, ByteBuffer.allocate(FOOTER_BYTES));
    int partitions = footer.getInt();
    long start = size - FOOTER_BYTES - Index.bytesFor(partitions);
    if (partitions < 1 || partitions > Index.MAX_PARTITIONS || start < HEADER_BYTES) {
      throw new IOException("its index is corrupt or cut short");
    }
    Index index = new Index(partitions);
    read(file, start, ByteBuffer.wrap(index.bytes()));
    if (crc(index) != footer.getInt()) {
      throw new IOException("its index fails its checksum");
    }
    return index;
  }

  /** Fills the buffer, and returns it flipped. */
  public static ByteBuffer read(FileChannel file, long offset, ByteBuffer into) throws IOException {
    long at = offset;
    while (into.hasRemaining()) {
      int count = file.read(into, at);
      if (count < 0) {
        throw new IOException("its file has been cut short");
      }
      at += count;
    }
    return into.flip();
  }

  private static int crc(Index index) {
    CRC32C crc = new CRC32C();
    crc.update(index.bytes());
    return (int) crc.getValue();
  }
}
