package com.example.simple;

import dev.heddle.spi.sort.KeyOrder;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Comparator;

/** One record. An object for each is easy to read, and the first thing to give up for speed. */
final class Row {
  /** Roughly what the JVM adds: three objects' headers, and a place in a list. */
  private static final int OVERHEAD_BYTES = 80;

  final int partition;
  final byte[] key;
  final byte[] value;

  Row(int partition, byte[] key, byte[] value) {
    this.partition = partition;
    this.key = key;
    this.value = value;
  }

  static Comparator<Row> comparator(KeyOrder keys) {
    return Comparator.<Row>comparingInt(row -> row.partition)
        .thenComparing((a, b) -> keys.compare(a.key, 0, a.key.length, b.key, 0, b.key.length));
  }

  long memoryBytes() {
    return (long) OVERHEAD_BYTES + key.length + value.length;
  }

  void write(DataOutput out) throws IOException {
    out.writeInt(partition);
    out.writeInt(key.length);
    out.writeInt(value.length);
    out.write(key);
    out.write(value);
  }

  static Row read(DataInput in) throws IOException {
    Row row = new Row(in.readInt(), new byte[in.readInt()], new byte[in.readInt()]);
    in.readFully(row.key);
    in.readFully(row.value);
    return row;
  }
}
