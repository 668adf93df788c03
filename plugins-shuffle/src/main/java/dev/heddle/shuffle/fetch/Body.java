package dev.heddle.shuffle.fetch;

import java.io.IOException;
import java.nio.ByteBuffer;

/** The stored bytes of a segment, as they arrive. */
public interface Body {
  long remaining();

  /** Reads at least one byte. The buffer must have room, and some bytes must remain. */
  void read(ByteBuffer into) throws IOException;

  /** Returns some of the remaining bytes, which are good until the next call. */
  ByteBuffer next() throws IOException;
}
