package dev.heddle.sort;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;

/** Reads a {@link SpillFile}. Damage is certain to show before the end is reported. */
final class SpillReader extends Cursor {
  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  private final SpillFile spill;
  private final InputStream file;
  private final int partitions;
  private final int blockBytes;
  private final CRC32C checksum = new CRC32C();
  private long unread;
  private int position;
  private int limit;

  SpillReader(SpillFile spill, int partitions, Budget budget) throws IOException {
    this.spill = spill;
    this.partitions = partitions;
    blockBytes = budget.blockBytes();
    unread = spill.bytes();
    bytes = new byte[Math.max(blockBytes, spill.largestRecord())];
    file = new FileInputStream(spill.path().toFile());
  }

  @Override
  public boolean next() throws IOException {
    if (position == limit && unread == 0) {
      return false;
    }
    int previous = partition;
    int word = readInt();
    if (word == Header.LONG_FORM) {
      partition = readInt();
      keyLength = readInt();
      valueLength = readInt();
    } else {
      partition = Header.partition(word);
      keyLength = Header.keyLength(word);
      valueLength = Header.valueLength(word);
    }
    int length = keyLength + valueLength;
    if (partition < previous || partition >= partitions || (keyLength | valueLength | length) < 0) {
      throw damaged();
    }
    keyOffset = take(length);
    return true;
  }

  private int readInt() throws IOException {
    return (int) INT.get(bytes, take(Integer.BYTES));
  }

  /** Returns where the next bytes are. */
  private int take(int length) throws IOException {
    if (limit - position < length) {
      fill(length);
    }
    position += length;
    return position - length;
  }

  private void fill(int length) throws IOException {
    checkInterrupt();
    limit -= position;
    System.arraycopy(bytes, position, bytes, 0, limit);
    position = 0;
    while (limit < length) {
      int wanted = (int) Math.min(unread, Math.min(blockBytes, bytes.length - limit));
      int count = read(wanted);
      if (count <= 0) {
        throw damaged();
      }
      checksum.update(bytes, limit, count);
      limit += count;
      unread -= count;
    }
    if (unread == 0 && checksum.getValue() != spill.checksum()) {
      throw damaged();
    }
  }

  private int read(int length) throws IOException {
    try {
      return file.read(bytes, limit, length);
    } catch (IOException e) {
      throw new IOException(
          "cannot read the spill file " + spill.path() + ": " + e.getMessage(), e);
    }
  }

  private IOException damaged() {
    return new IOException("the spill file " + spill.path() + " is damaged; check that disk");
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
