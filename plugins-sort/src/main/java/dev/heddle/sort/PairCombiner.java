package dev.heddle.sort;

import dev.heddle.spi.sort.Combiner;
import dev.heddle.spi.sort.KeyOrder;
import dev.heddle.spi.sort.RecordWriter;
import java.io.IOException;
import java.util.Arrays;

/** Applies a combiner that cannot fold to just two values: a key's total, and a new one. */
final class PairCombiner extends Cursor {
  private final Combiner combiner;
  private final KeyOrder order;
  private final RecordWriter keeper = this::keep;

  // The two records lie end to end in this cursor's array.
  private int totalLength;
  private int addedLength;
  private int read;

  // The results lie end to end too, with the offsets of each one's key and value.
  private byte[] results = new byte[64];
  private int[] offsets = new int[3];
  private int count;

  PairCombiner(Combiner combiner, KeyOrder order) {
    this.combiner = combiner;
    this.order = order;
  }

  /** Returns the number of records that replace the two. */
  int combine(Cursor total, byte[] value, int valueOffset, int length) throws IOException {
    keyLength = total.keyLength;
    totalLength = total.valueLength;
    addedLength = length;
    int second = keyLength + totalLength;
    int needed = Math.addExact(second, keyLength + length);
    if (bytes.length < needed) {
      bytes = new byte[roomFor(needed)];
    }
    System.arraycopy(total.bytes, total.keyOffset, bytes, 0, second);
    System.arraycopy(total.bytes, total.keyOffset, bytes, second, keyLength);
    System.arraycopy(value, valueOffset, bytes, second + keyLength, length);
    read = 0;
    count = 0;
    combiner.combine(this, keeper);
    return count;
  }

  @Override
  public boolean next() {
    if (read == 2) {
      return false;
    }
    keyOffset = read == 0 ? 0 : keyLength + totalLength;
    valueLength = read == 0 ? totalLength : addedLength;
    read++;
    return true;
  }

  private void keep(byte[] key, int keyAt, int keyBytes, byte[] value, int valueAt, int valueBytes)
      throws IOException {
    if (order.compare(bytes, 0, keyLength, key, keyAt, keyBytes) != 0) {
      throw GroupCombiner.changedKey();
    }
    int start = offsets[2 * count];
    int end = start + keyBytes + valueBytes;
    if (results.length < end) {
      results = Arrays.copyOf(results, roomFor(end));
    }
    if (offsets.length < 2 * count + 3) {
      offsets = Arrays.copyOf(offsets, 2 * offsets.length);
    }
    System.arraycopy(key, keyAt, results, start, keyBytes);
    System.arraycopy(value, valueAt, results, start + keyBytes, valueBytes);
    offsets[2 * count + 1] = start + keyBytes;
    offsets[2 * count + 2] = end;
    count++;
  }

  /** Whether the result can take the total's place: one record, its key and length the same. */
  boolean fitsInPlace() {
    return count == 1
        && offsets[2] - offsets[1] == totalLength
        && Arrays.equals(results, 0, offsets[1], bytes, 0, keyLength);
  }

  void writeResult(int number, RecordWriter out) throws IOException {
    int keyAt = offsets[2 * number];
    int valueAt = offsets[2 * number + 1];
    out.write(results, keyAt, valueAt - keyAt, results, valueAt, offsets[2 * number + 2] - valueAt);
  }
}
