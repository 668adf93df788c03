package dev.heddle.shuffle.format;

import java.nio.ByteBuffer;

/** Where each partition lies in a map's output. */
public final class Index {
  public static final int MAX_PARTITIONS = 1_000_000;

  private static final int ENTRY_BYTES = Long.BYTES + Segment.BYTES;

  private final ByteBuffer entries;

  /** Every partition starts out empty. */
  public Index(int partitions) {
    entries = ByteBuffer.allocate(partitions * ENTRY_BYTES);
  }

  public int partitions() {
    return entries.capacity() / ENTRY_BYTES;
  }

  public void set(int partition, long offset, Segment segment) {
    segment.write(entry(partition).putLong(offset));
  }

  public long offset(int partition) {
    return entries.getLong(partition * ENTRY_BYTES);
  }

  public Segment segment(int partition) {
    return Segment.read(entry(partition).position(Long.BYTES));
  }

  /** The entries as they are stored, not a copy. */
  public byte[] bytes() {
    return entries.array();
  }

  static long bytesFor(int partitions) {
    return (long) partitions * ENTRY_BYTES;
  }

  private ByteBuffer entry(int partition) {
    return entries.slice(partition * ENTRY_BYTES, ENTRY_BYTES);
  }
}
