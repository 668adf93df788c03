package dev.heddle.shuffle.serve;

import dev.heddle.shuffle.format.Segment;
import io.netty.buffer.ByteBuf;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One of the protocols in which outputs are asked for. Each connection has its own. */
interface Dialect {
  /** Outputs that a proven consumer wants. */
  record Request(Job job, int partition, List<String> names) {}

  /** Takes what it can from the input, and returns a request once it has a whole one. */
  @Nullable Request read(ByteBuf in);

  void writeHeader(ByteBuf out, String name, int partition, Segment segment);

  /** Returns whether the answer can go on after this. */
  boolean writeMissing(ByteBuf out, String reason);

  /** Whether another request may follow an answer. */
  boolean keepsAlive();
}
