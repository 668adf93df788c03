package dev.heddle.sort;

import dev.heddle.spi.sort.RecordReader;
import dev.heddle.spi.sort.RecordWriter;
import java.io.IOException;

/** Combines sorted records of one partition, at least one, and writes the result in order. */
@FunctionalInterface
public interface PartitionCombiner {
  void combine(RecordReader records, RecordWriter out) throws IOException;
}
