package dev.heddle.sort;

import dev.heddle.spi.sort.PartitionedWriter;
import dev.heddle.spi.sort.TaskContext;
import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/** Writes a {@link SpillFile}. */
final class SpillWriter implements PartitionedWriter, Closeable {
  private static final int REPORT_BYTES = 8 << 20;

  private final Path path;
  private final TaskContext task;
  private final OutputStream file;
  private final ByteBuffer block;
  private final CRC32C checksum = new CRC32C();
  private int partition;
  private int largestRecord;
  private long bytes;
  private long reportedBytes;
  private long unreportedRecords;

  SpillWriter(Path path, TaskContext task, Budget budget) throws IOException {
    this.path = path;
    this.task = task;
    block = ByteBuffer.allocate(budget.blockBytes()).order(ByteOrder.LITTLE_ENDIAN);
    // A channel would keep a direct buffer of its own for each thread.
    file = new FileOutputStream(path.toFile());
  }

  @Override
  public void startPartition(int partition) {
    this.partition = partition;
  }

  @Override
  public void write(
      byte[] key, int keyOffset, int keyLength, byte[] value, int valueOffset, int valueLength)
      throws IOException {
    if (block.remaining() < Header.LONG_BYTES) {
      flush();
    }
    int word = Header.word(partition, keyLength, valueLength);
    block.putInt(word);
    if (word == Header.LONG_FORM) {
      block.putInt(partition).putInt(keyLength).putInt(valueLength);
    }
    put(key, keyOffset, keyLength);
    put(value, valueOffset, valueLength);
    largestRecord = Math.max(largestRecord, keyLength + valueLength);
    unreportedRecords++;
  }

  private void put(byte[] source, int offset, int length) throws IOException {
    while (length > block.remaining()) {
      int part = block.remaining();
      block.put(source, offset, part);
      flush();
      offset += part;
      length -= part;
    }
    System.arraycopy(source, offset, block.array(), block.position(), length);
    block.position(block.position() + length);
  }

  private void flush() throws IOException {
    Cursor.checkInterrupt();
    checksum.update(block.array(), 0, block.position());
    try {
      file.write(block.array(), 0, block.position());
    } catch (IOException e) {
      throw new IOException("cannot write the spill file " + path + ": " + e.getMessage(), e);
    }
    bytes += block.position();
    block.clear();
    if (bytes - reportedBytes >= REPORT_BYTES) {
      report();
    }
  }

  private void report() {
    task.count(SortCounters.SPILLED_RECORDS, unreportedRecords);
    unreportedRecords = 0;
    reportedBytes = bytes;
  }

  SpillFile finish() throws IOException {
    flush();
    report();
    return new SpillFile(path, bytes, checksum.getValue(), largestRecord);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
