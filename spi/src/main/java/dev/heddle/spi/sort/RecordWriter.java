package dev.heddle.spi.sort;

import java.io.IOException;

/** Takes records. The caller may reuse the arrays as soon as a call returns. */
@FunctionalInterface
public interface RecordWriter {
  void write(
      byte[] key, int keyOffset, int keyLength, byte[] value, int valueOffset, int valueLength)
      throws IOException;
}
