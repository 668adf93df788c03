package dev.heddle.bench.shuffle;

import dev.heddle.spi.sort.RecordWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.SplittableRandom;
import java.util.zip.CRC32C;

/** The segments of one job. Each is sorted records of 100 bytes, the same for every contender. */
record Load(int maps, int partitions, int recordsPerSegment) {
  static final int KEY_BYTES = 10;
  static final int VALUE_BYTES = 88;

  /** With its two lengths, in either system's format. */
  static final int RECORD_BYTES = 2 + KEY_BYTES + VALUE_BYTES;

  long bytesPerPartition() {
    return (long) maps * recordsPerSegment * RECORD_BYTES;
  }

  void write(int map, int partition, RecordWriter out) throws IOException {
    SplittableRandom random = new SplittableRandom((long) map * partitions + partition);
    byte[] record = new byte[KEY_BYTES + VALUE_BYTES];
    for (int i = 0; i < recordsPerSegment; i++) {
      random.nextBytes(record);
      ByteBuffer.wrap(record).putInt(i);
      out.write(record, 0, KEY_BYTES, record, KEY_BYTES, VALUE_BYTES);
    }
  }

  /** What a {@link Digest} of all of a partition's records comes to. */
  long digest(int partition) throws IOException {
    Digest digest = new Digest();
    for (int map = 0; map < maps; map++) {
      write(map, partition, digest);
    }
    return digest.sum;
  }

  /** A sum of records' checksums, which their order does not change. */
  static final class Digest implements RecordWriter {
    private final CRC32C crc = new CRC32C();
    long sum;

    @Override
    public void write(
        byte[] key, int keyOffset, int keyLength, byte[] value, int valueOffset, int valueLength) {
      crc.reset();
      crc.update(key, keyOffset, keyLength);
      crc.update(value, valueOffset, valueLength);
      sum += crc.getValue();
    }

    /** Adds records that lie end to end, each after its two lengths. */
    void addAll(ByteBuffer records) {
      byte[] record = new byte[RECORD_BYTES];
      while (records.hasRemaining()) {
        records.get(record);
        write(record, 2, KEY_BYTES, record, 2 + KEY_BYTES, VALUE_BYTES);
      }
    }
  }
}
