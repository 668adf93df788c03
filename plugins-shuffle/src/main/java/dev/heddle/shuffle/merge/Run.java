package dev.heddle.shuffle.merge;

import dev.heddle.shuffle.format.Segment;
import java.io.IOException;

/** Sorted records that a reducer holds. One thread at a time uses it. */
interface Run {
  Segment segment();

  /** It may be opened once. */
  RunReader open() throws IOException;

  /** Frees its memory or file. It may be called again. */
  void discard() throws IOException;
}
