package dev.heddle.bench.parts;

import static dev.heddle.bench.parts.Part.check;

import dev.heddle.bench.sort.Data;
import dev.heddle.spi.sort.PartitionedWriter;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.apache.hadoop.io.DataOutputBuffer;

/** Partitioned records, laid end to end beforehand so that making them is not timed. */
final class Records {
  /** Takes one record. */
  interface Sink {
    void accept(int partition, byte[] bytes, int keyOffset, int keyLength, int valueLength)
        throws IOException;
  }

  private final DataOutputBuffer bytes = new DataOutputBuffer();
  private final int[] partitions;
  private final int[] keyLengths;

  /** Where each begins, and then where the last ends. */
  private final int[] offsets;

  private int count;

  private Records(int most) {
    partitions = new int[most];
    keyLengths = new int[most];
    offsets = new int[most + 1];
  }

  static Records of(Data data, int count) throws IOException, InterruptedException {
    Records records = new Records(count);
    data.mapper(count)
        .map(
            (key, value, partition) -> {
              records.bytes.write(key.getBytes(), 0, key.getLength());
              value.write(records.bytes);
              records.endRecord(partition, key.getLength());
            });
    return records;
  }

  /** One of so many equal parts, in the order of partition and key. */
  Records sortedPart(int part, int parts) throws IOException {
    int from = (int) ((long) count * part / parts);
    int to = (int) ((long) count * (part + 1) / parts);
    Comparator<Integer> order =
        Comparator.<Integer>comparingInt(i -> partitions[i]).thenComparing(this::compareKeys);
    Records sorted = new Records(to - from);
    for (int i : IntStream.range(from, to).boxed().sorted(order).toList()) {
      sorted.bytes.write(bytes.getData(), offsets[i], offsets[i + 1] - offsets[i]);
      sorted.endRecord(partitions[i], keyLengths[i]);
    }
    return sorted;
  }

  void forEach(Sink sink) throws IOException {
    byte[] data = bytes.getData();
    for (int i = 0; i < count; i++) {
      int valueLength = offsets[i + 1] - offsets[i] - keyLengths[i];
      sink.accept(partitions[i], data, offsets[i], keyLengths[i], valueLength);
    }
  }

  /** Of records that are sorted. */
  void writeTo(PartitionedWriter out) throws IOException {
    byte[] data = bytes.getData();
    for (int i = 0; i < count; i++) {
      if (i == 0 || partitions[i] != partitions[i - 1]) {
        out.startPartition(partitions[i]);
      }
      int value = offsets[i] + keyLengths[i];
      out.write(data, offsets[i], keyLengths[i], data, value, offsets[i + 1] - value);
    }
  }

  /** Fails unless the output has as many records and bytes as these. */
  void requireAllIn(Tally output) {
    check(
        output.records == count && output.bytes == bytes.getLength(), "no record is lost or added");
  }

  /** Fails unless the output is these very records. */
  void requireSameAs(Proof output) throws IOException {
    requireAllIn(output);
    Proof input = new Proof();
    forEach(
        (partition, data, key, keyLength, valueLength) ->
            input.add(partition, data, key, keyLength, data, key + keyLength, valueLength));
    check(input.sum == output.sum, "the records are unchanged, and in their partitions");
  }

  private void endRecord(int partition, int keyLength) {
    partitions[count] = partition;
    keyLengths[count] = keyLength;
    offsets[++count] = bytes.getLength();
  }

  private int compareKeys(int a, int b) {
    byte[] data = bytes.getData();
    return Arrays.compareUnsigned(
        data, offsets[a], offsets[a] + keyLengths[a], data, offsets[b], offsets[b] + keyLengths[b]);
  }

  /** Counts what it is given, which is cheap enough to do while the clock runs. */
  static class Tally implements PartitionedWriter {
    long records;
    long bytes;

    @Override
    public void startPartition(int partition) {}

    @Override
    public void write(
        byte[] key, int keyOffset, int keyLength, byte[] value, int valueOffset, int valueLength) {
      records++;
      bytes += keyLength + valueLength;
    }
  }

  /** Also checks the order, and sums the records' checksums. */
  static final class Proof extends Tally {
    private final CRC32C crc = new CRC32C();
    private byte[] lastKey = new byte[0];
    private int partition = -1;
    private long sum;

    @Override
    public void startPartition(int next) {
      check(next > partition, "partitions come in order");
      partition = next;
      lastKey = new byte[0];
    }

    @Override
    public void write(
        byte[] key, int keyOffset, int keyLength, byte[] value, int valueOffset, int valueLength) {
      super.write(key, keyOffset, keyLength, value, valueOffset, valueLength);
      byte[] copy = Arrays.copyOfRange(key, keyOffset, keyOffset + keyLength);
      check(Arrays.compareUnsigned(lastKey, copy) <= 0, "keys come in order");
      lastKey = copy;
      add(partition, key, keyOffset, keyLength, value, valueOffset, valueLength);
    }

    private void add(
        int in,
        byte[] key,
        int keyOffset,
        int keyLength,
        byte[] value,
        int valueOffset,
        int valueLength) {
      crc.reset();
      crc.update(in);
      crc.update(key, keyOffset, keyLength);
      crc.update(value, valueOffset, valueLength);
      sum += crc.getValue();
    }
  }
}
