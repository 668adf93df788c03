package com.example.simple;

import dev.heddle.spi.sort.Collector;
import dev.heddle.spi.sort.CollectorContext;
import dev.heddle.spi.sort.PartitionedWriter;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * The textbook external sort: fill memory, sort it, write a run, and at the end merge all the runs
 * at once. It never calls the combiner, which a collector is free not to do.
 */
final class SimpleCollector implements Collector {
  private final CollectorContext context;
  private final Comparator<Row> order;
  private final List<Row> rows = new ArrayList<>();
  private final List<Run> runs = new ArrayList<>();
  private long memoryInUse;

  SimpleCollector(CollectorContext context) {
    this.context = context;
    this.order = Row.comparator(context.keyOrder());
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
    // The caller reuses its arrays.
    Row row =
        new Row(
            partition,
            Arrays.copyOfRange(key, keyOffset, keyOffset + keyLength),
            Arrays.copyOfRange(value, valueOffset, valueOffset + valueLength));
    rows.add(row);
    memoryInUse += row.memoryBytes();
    if (memoryInUse >= context.memoryBytes()) {
      spill();
    }
  }

  private void spill() throws IOException {
    rows.sort(order);
    Run run = new Run(Files.createTempFile(context.scratchFolder(), "run", ""), rows.size());
    runs.add(run);
    try (var out =
        new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(run.file)))) {
      for (Row row : rows) {
        row.write(out);
      }
    }
    context.count("SIMPLE_RUNS", 1);
    rows.clear();
    memoryInUse = 0;
  }

  @Override
  public void finish(PartitionedWriter out) throws IOException {
    spill();
    Queue<Run> heads = new PriorityQueue<>(Comparator.comparing(run -> run.head, order));
    for (Run run : runs) {
      if (run.advance()) {
        heads.add(run);
      }
    }
    int partition = -1;
    while (!heads.isEmpty()) {
      Run run = heads.remove();
      Row row = run.head;
      if (row.partition != partition) {
        partition = row.partition;
        out.startPartition(partition);
      }
      out.write(row.key, 0, row.key.length, row.value, 0, row.value.length);
      if (run.advance()) {
        heads.add(run);
      }
    }
  }

  @Override
  public void close() throws IOException {
    rows.clear();
    for (Run run : runs) {
      run.delete();
    }
    runs.clear();
  }

  /** A sorted file, and the least of its rows that has not been written out. */
  private static final class Run {
    private final Path file;
    private int unread;
    private DataInputStream in;
    private Row head;

    Run(Path file, int rows) {
      this.file = file;
      this.unread = rows;
    }

    boolean advance() throws IOException {
      if (unread == 0) {
        return false;
      }
      if (in == null) {
        in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)));
      }
      head = Row.read(in);
      unread--;
      return true;
    }

    void delete() throws IOException {
      Files.deleteIfExists(file);
      if (in != null) {
        in.close();
      }
    }
  }
}
