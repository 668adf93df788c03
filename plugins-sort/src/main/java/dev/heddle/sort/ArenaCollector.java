package dev.heddle.sort;

import dev.heddle.spi.sort.Collector;
import dev.heddle.spi.sort.PartitionedWriter;
import dev.heddle.spi.sort.TaskContext;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The life cycle that both collectors share. After a failure it can only be closed. */
final class ArenaCollector implements Collector {
  /** How a collector fills its arena. */
  interface Buffer {
    void add(
        int partition,
        byte[] key,
        int keyOffset,
        int keyLength,
        byte[] value,
        int valueOffset,
        int valueLength)
        throws IOException;

    /** Returns the records that have not been spilled. */
    Batch finish() throws IOException;

    /** Returns once nothing uses the arena or the spills. */
    default void stop() {}
  }

  /** What a buffer has to work with. */
  record Parts(
      TaskContext task, SortSettings settings, Budget budget, ByteBuffer arena, Spills spills) {
    Batch newBatch(boolean upward) {
      return new Batch(arena, budget.arenaBytes(), upward, task.partitions());
    }
  }

  interface BufferFactory {
    Buffer create(Parts parts);
  }

  private final int partitions;
  private final Spills spills;

  // Dropped on closing, so that a collector which is still referred to holds no memory.
  private @Nullable ByteBuffer arena;
  private @Nullable Buffer buffer;

  private boolean finished;
  private @Nullable Throwable failure;

  ArenaCollector(TaskContext task, @Nullable PartitionCombiner combiner, BufferFactory factory)
      throws IOException {
    partitions = task.partitions();
    SortSettings settings = SortSettings.read(task.settings());
    Budget budget = Budget.of(task.memoryBytes(), partitions);
    spills = new Spills(task, settings, budget, combiner);
    arena = Arenas.acquire(budget.arenaBytes());
    buffer = factory.create(new Parts(task, settings, budget, arena, spills));
  }

  @Override
  public void collect(
      int partition,
      byte[] key,
      int keyOffset,
      int keyLength,
      byte[] value,
      int valueOffset,
      int valueLength)
      throws IOException {
    Buffer open = open();
    if (partition < 0 || partition >= partitions) {
      throw new IllegalArgumentException(
          "there is no partition %d; they run from 0 to %d".formatted(partition, partitions - 1));
    }
    Objects.checkFromIndexSize(keyOffset, keyLength, key.length);
    Objects.checkFromIndexSize(valueOffset, valueLength, value.length);
    if (keyLength > Header.MAX_RECORD_BYTES - valueLength) {
      throw new IOException(
          "a record of "
              + ((long) keyLength + valueLength)
              + " bytes is over the limit of 2047 MiB");
    }
    try {
      open.add(partition, key, keyOffset, keyLength, value, valueOffset, valueLength);
    } catch (IOException | RuntimeException | Error e) {
      failure = e;
      throw e;
    }
  }

  @Override
  public void finish(PartitionedWriter out) throws IOException {
    Buffer open = open();
    finished = true;
    spills.finish(open.finish(), out);
  }

  private Buffer open() throws IOException {
    if (failure != null) {
      throw new IOException("the collector has failed: " + failure, failure);
    }
    if (buffer == null || finished) {
      throw new IllegalStateException("the collector is " + (finished ? "finished" : "closed"));
    }
    return buffer;
  }

  @Override
  public void close() throws IOException {
    if (buffer != null && arena != null) {
      buffer.stop();
      Arenas.release(arena);
      buffer = null;
      arena = null;
      spills.close();
    }
  }
}
