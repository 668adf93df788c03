package dev.heddle.mapreduce.worker;

import dev.heddle.mapreduce.link.Message;
import dev.heddle.mapreduce.programs.Partitioner;
import dev.heddle.mapreduce.programs.Program;
import dev.heddle.protocol.internal.ContainerEnvironment;
import dev.heddle.spi.shuffle.ShuffleNode;
import dev.heddle.spi.shuffle.ShuffleWriter;
import dev.heddle.spi.shuffle.WriterContext;
import dev.heddle.spi.sort.Collector;
import dev.heddle.spi.sort.CollectorContext;
import dev.heddle.spi.sort.Combiner;
import dev.heddle.spi.sort.PartitionedWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** Reads a split through the mapper into the collector, and that into the shuffle. */
final class MapRun extends TaskRun {
  private static final long WRITER_BYTES = 16 << 20;
  private static final long LEAST_SORT_BYTES = 32 << 20;
  private static final long MOST_SORT_BYTES = 1 << 30;

  MapRun(Toolkit toolkit, Message.Assignment assignment) {
    super(toolkit, assignment);
  }

  @Override
  byte[] run(Program program) throws IOException, InterruptedException {
    if (work().reducers() == 0) {
      writePart(program, out -> program.map(assignment.split(), out, this));
      return NO_STATUS;
    }
    Partitioner partitioner = program.partitioner(work());
    try (Collector collector = toolkit.collector().open(new ForCollector(program.combiner()))) {
      program.map(
          assignment.split(),
          (key, keyOffset, keyLength, value, valueOffset, valueLength) -> {
            int partition = partitioner.partition(key, keyOffset, keyLength);
            collector.collect(
                partition, key, keyOffset, keyLength, value, valueOffset, valueLength);
            recordsMoved++;
          },
          this);
      count("MAP_OUTPUT_RECORDS", recordsMoved);
      try (ShuffleWriter writer = toolkit.shuffle().writer(new ForWriter())) {
        collector.finish(new Counting(writer));
        return writer.commit();
      }
    }
  }

  /** Unless it is set, no more than suits the split: memory is slow to touch for the first time. */
  private long sortBytes() {
    if (toolkit.job.sortMb() > 0) {
      return (long) toolkit.job.sortMb() << 20;
    }
    long most = Math.min(MOST_SORT_BYTES, Runtime.getRuntime().maxMemory() / 3);
    long split = Math.min(most, Math.max(work().splitBytes(), assignment.split().length()));
    return Math.min(most, Math.max(LEAST_SORT_BYTES, split * 7 / 4));
  }

  private final class Counting implements PartitionedWriter {
    private final PartitionedWriter out;

    Counting(PartitionedWriter out) {
      this.out = out;
    }

    @Override
    public void startPartition(int partition) throws IOException {
      out.startPartition(partition);
    }

    @Override
    public void write(
        byte[] key, int keyOffset, int keyLength, byte[] value, int valueOffset, int valueLength)
        throws IOException {
      out.write(key, keyOffset, keyLength, value, valueOffset, valueLength);
      recordsMoved++;
    }
  }

  private final class ForCollector extends Context implements CollectorContext {
    private final Optional<Combiner> combiner;

    ForCollector(Optional<Combiner> combiner) {
      super(sortBytes());
      this.combiner = combiner;
    }

    @Override
    public Optional<Combiner> combiner() {
      return combiner;
    }
  }

  private final class ForWriter extends Context implements WriterContext {
    ForWriter() {
      super(Math.min(WRITER_BYTES, Runtime.getRuntime().maxMemory() / 8));
    }

    @Override
    public int map() {
      return index();
    }

    @Override
    public int attempt() {
      return assignment.attempt();
    }

    @Override
    public ShuffleNode node() {
      return assignment.node();
    }

    @Override
    public byte[] plan() {
      return assignment.plan();
    }

    /** Maps take the node's disks in turn. */
    @Override
    public Path applicationFolder() {
      String[] folders = System.getenv(ContainerEnvironment.LOCAL_DIRS).split(",", -1);
      return Path.of(folders[(index() + attempt()) % folders.length]);
    }
  }
}
