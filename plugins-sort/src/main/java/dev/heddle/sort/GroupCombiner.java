package dev.heddle.sort;

import dev.heddle.spi.sort.Combiner;
import dev.heddle.spi.sort.KeyOrder;
import dev.heddle.spi.sort.RecordReader;
import dev.heddle.spi.sort.RecordWriter;
import java.io.IOException;

/** Hands a job's combiner one key's records at a time. */
final class GroupCombiner implements PartitionCombiner {
  private final Combiner combiner;
  private final KeyOrder order;

  GroupCombiner(Combiner combiner, KeyOrder order) {
    this.combiner = combiner;
    this.order = order;
  }

  static IOException changedKey() {
    return new IOException(
        "the combiner wrote another key than it was given, which breaks the order");
  }

  @Override
  public void combine(RecordReader records, RecordWriter out) throws IOException {
    Group group = new Group(records, out);
    while (group.start()) {
      combiner.combine(group, group);
      while (group.next()) {
        // What a combiner leaves unread, it drops.
      }
    }
  }

  private final class Group implements RecordReader, RecordWriter {
    private final RecordReader records;
    private final RecordWriter out;
    private byte[] groupKey = new byte[0];
    private int groupKeyLength;
    private boolean more;
    private boolean atFirst;
    private boolean ended;

    Group(RecordReader records, RecordWriter out) throws IOException {
      this.records = records;
      this.out = out;
      more = records.next();
    }

    boolean start() {
      if (more) {
        groupKeyLength = records.keyLength();
        if (groupKey.length < groupKeyLength) {
          groupKey = new byte[Cursor.roomFor(groupKeyLength)];
        }
        System.arraycopy(records.key(), records.keyOffset(), groupKey, 0, groupKeyLength);
        atFirst = true;
        ended = false;
      }
      return more;
    }

    @Override
    public boolean next() throws IOException {
      if (atFirst) {
        atFirst = false;
      } else if (!ended) {
        more = records.next();
        ended = !more || !isGroupKey(records.key(), records.keyOffset(), records.keyLength());
      }
      return !ended;
    }

    @Override
    public void write(
        byte[] key, int keyOffset, int keyLength, byte[] value, int valueOffset, int valueLength)
        throws IOException {
      if (!isGroupKey(key, keyOffset, keyLength)) {
        throw changedKey();
      }
      out.write(key, keyOffset, keyLength, value, valueOffset, valueLength);
    }

    private boolean isGroupKey(byte[] key, int offset, int length) {
      return order.compare(groupKey, 0, groupKeyLength, key, offset, length) == 0;
    }

    // Past the group's end the source is on the next key, and a combiner may still ask for its own.

    @Override
    public byte[] key() {
      return ended ? groupKey : records.key();
    }

    @Override
    public int keyOffset() {
      return ended ? 0 : records.keyOffset();
    }

    @Override
    public int keyLength() {
      return ended ? groupKeyLength : records.keyLength();
    }

    @Override
    public byte[] value() {
      return records.value();
    }

    @Override
    public int valueOffset() {
      return records.valueOffset();
    }

    @Override
    public int valueLength() {
      return records.valueLength();
    }
  }
}
