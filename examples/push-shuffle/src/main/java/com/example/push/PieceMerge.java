package com.example.push;

import dev.heddle.spi.sort.KeyOrder;
import dev.heddle.spi.sort.RecordReader;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;

/** The records of several sorted files, in order. */
final class PieceMerge implements RecordReader {
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Head(byte[] key, byte[] value, DataInputStream rest) {}

  private final List<DataInputStream> files = new ArrayList<>();
  private final Queue<Head> heads;
  private Head current;

  PieceMerge(Collection<Path> pieces, KeyOrder order) throws IOException {
    heads =
        new PriorityQueue<>(
            (a, b) -> order.compare(a.key, 0, a.key.length, b.key, 0, b.key.length));
    for (Path piece : pieces) {
      DataInputStream file =
          new DataInputStream(new BufferedInputStream(Files.newInputStream(piece)));
      files.add(file);
      advance(file);
    }
  }

  @Override
  public boolean next() throws IOException {
    if (current != null) {
      advance(current.rest);
    }
    current = heads.poll();
    return current != null;
  }

  private void advance(DataInputStream file) throws IOException {
    int keyLength = file.readInt();
    if (keyLength >= 0) {
      int valueLength = file.readInt();
      heads.add(new Head(file.readNBytes(keyLength), file.readNBytes(valueLength), file));
    }
  }

  @Override
  public byte[] key() {
    return current.key;
  }

  @Override
  public int keyOffset() {
    return 0;
  }

  @Override
  public int keyLength() {
    return current.key.length;
  }

  @Override
  public byte[] value() {
    return current.value;
  }

  @Override
  public int valueOffset() {
    return 0;
  }

  @Override
  public int valueLength() {
    return current.value.length;
  }

  @Override
  public void close() throws IOException {
    for (DataInputStream file : files) {
      file.close();
    }
  }
}
