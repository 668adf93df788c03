package dev.heddle.shuffle;

import dev.heddle.shuffle.format.Index;
import dev.heddle.shuffle.format.OutputFile;
import dev.heddle.shuffle.format.Segment;
import dev.heddle.shuffle.merge.RunWriter;
import dev.heddle.spi.shuffle.ShuffleWriter;
import dev.heddle.spi.shuffle.WriterContext;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Writes an {@link OutputFile}, which gets its name only when it is whole. */
final class OutputWriter implements ShuffleWriter {
  private final WriterContext context;
  private final Path partial;
  private final Path whole;
  private final OutputStream out;
  private final RunWriter records;
  private final Index index;
  private int partition = -1;
  private long offset = OutputFile.HEADER_BYTES;

  OutputWriter(WriterContext context, boolean compress) throws IOException {
    this.context = context;
    Path folder = Files.createDirectories(context.applicationFolder().resolve(OutputFile.FOLDER));
    String name = OutputFile.name(context.map(), context.attempt());
    partial = folder.resolve(name + ".part");
    whole = folder.resolve(name + OutputFile.SUFFIX);
    index = new Index(context.partitions());
    out = new BlockOutput(partial);
    records = new RunWriter(out, compress);
    OutputFile.writeHeader(out);
  }

  @Override
  public void startPartition(int next) throws IOException {
    if (next <= partition || next >= index.partitions()) {
      throw new IllegalArgumentException(
          "partition %d of %d cannot follow %d".formatted(next, index.partitions(), partition));
    }
    endPartition();
    partition = next;
  }

  @Override
  public void write(
      byte[] key, int keyOffset, int keyLength, byte[] value, int valueOffset, int valueLength)
      throws IOException {
    if (partition < 0) {
      throw new IllegalStateException("a record came before the first partition was started");
    }
    records.write(key, keyOffset, keyLength, value, valueOffset, valueLength);
  }

  /**
   * Nothing is synced: a crash that spoils the file fails its checksums, and the map runs again.
   */
  @Override
  public byte[] commit() throws IOException {
    endPartition();
    OutputFile.writeIndex(index, out);
    out.close();
    Files.move(partial, whole, StandardCopyOption.ATOMIC_MOVE);
    context.count("MAP_OUTPUT_MATERIALIZED_BYTES", offset - OutputFile.HEADER_BYTES);
    return new byte[0];
  }

  @Override
  public void close() throws IOException {
    try (out) {
      Files.deleteIfExists(partial);
    }
  }

  private void endPartition() throws IOException {
    if (partition >= 0) {
      Segment segment = records.endSegment();
      index.set(partition, offset, segment);
      offset += segment.stored();
    }
  }
}
