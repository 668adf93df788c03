package dev.heddle.shuffle.merge;

import java.io.Closeable;
import java.io.IOException;

/** Bytes whose number the reader knows. */
interface ByteSource extends Closeable {
  /** Reads exactly that many, or throws. */
  void read(byte[] into, int offset, int length) throws IOException;
}
