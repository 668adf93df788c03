package dev.heddle.sort;

import dev.heddle.spi.sort.PartitionedWriter;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Empties a cursor into a writer. For a combiner it acts as a reader of one partition. */
final class Drain extends Cursor {
  private final Cursor source;
  private boolean sourceHasRecord;

  /** Whether the source's record has been handed on. */
  private boolean taken;

  private Drain(Cursor source) {
    this.source = source;
  }

  static void into(PartitionedWriter out, Cursor source, @Nullable PartitionCombiner combiner)
      throws IOException {
    if (combiner != null) {
      new Drain(source).combine(combiner, out);
      return;
    }
    int partition = -1;
    while (source.next()) {
      if (source.partition != partition) {
        partition = source.partition;
        out.startPartition(partition);
      }
      source.writeTo(out);
    }
  }

  private void combine(PartitionCombiner combiner, PartitionedWriter out) throws IOException {
    sourceHasRecord = source.next();
    while (sourceHasRecord) {
      partition = source.partition;
      out.startPartition(partition);
      combiner.combine(this, out);
      while (next()) {
        // What a combiner leaves unread, it drops.
      }
    }
  }

  @Override
  public boolean next() throws IOException {
    if (taken) {
      sourceHasRecord = source.next();
    }
    taken = sourceHasRecord && source.partition == partition;
    if (taken) {
      pointAt(source);
    }
    return taken;
  }
}
