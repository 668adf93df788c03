package dev.heddle.spi.sort;

import java.io.Closeable;
import java.io.IOException;

/** A cursor over records. Its arrays are to be read only, and only until the next move. */
public interface RecordReader extends Closeable {
  /** Moves to the next record, at first to the first. Returns false at the end. */
  boolean next() throws IOException;

  byte[] key();

  int keyOffset();

  int keyLength();

  byte[] value();

  int valueOffset();

  int valueLength();

  @Override
  default void close() throws IOException {}
}
