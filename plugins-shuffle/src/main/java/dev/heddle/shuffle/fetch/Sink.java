package dev.heddle.shuffle.fetch;

import dev.heddle.shuffle.format.Segment;
import java.io.IOException;

/** Where fetched segments go. Several threads call it at once. */
public interface Sink<T> {
  /** A segment that has arrived whole. Just one of a map's is kept. */
  interface Delivery {
    void keep() throws IOException;

    void discard() throws IOException;
  }

  /** Reads and checks a segment. If it throws, it holds nothing of it. */
  Delivery receive(T output, Segment segment, Body body) throws IOException, InterruptedException;

  /** A try has failed, and may be repeated. */
  void failed();

  /** The output is no longer sought, unless it is offered again. */
  void lost(T output, String cause, Fault fault) throws IOException;
}
