package dev.heddle.mapreduce.worker;

import dev.heddle.mapreduce.fs.JobFiles;
import dev.heddle.mapreduce.fs.Location;
import dev.heddle.mapreduce.io.RecordOutput;
import dev.heddle.mapreduce.job.Counters;
import dev.heddle.mapreduce.job.JobView;
import dev.heddle.mapreduce.job.Work;
import dev.heddle.mapreduce.link.Message;
import dev.heddle.mapreduce.programs.Program;
import dev.heddle.mapreduce.programs.Task;
import dev.heddle.spi.PluginSettings;
import dev.heddle.spi.shuffle.ShuffleJob;
import dev.heddle.spi.sort.KeyOrder;
import dev.heddle.spi.sort.RecordWriter;
import dev.heddle.spi.sort.TaskContext;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One attempt at a task. */
abstract class TaskRun implements Task {
  static final byte[] NO_STATUS = new byte[0];

  final Toolkit toolkit;
  final Message.Assignment assignment;

  /** Counts the records that pass. The heartbeat reads it unsynchronised: any change will do. */
  long recordsMoved;

  private final Counters counters = new Counters();
  private final AtomicLong bytesDone = new AtomicLong();
  private final AtomicLong advances = new AtomicLong();
  private final Path scratch;
  private volatile @Nullable RecordOutput output;

  /** Writes records. */
  @FunctionalInterface
  interface Producer {
    void into(RecordWriter out) throws IOException, InterruptedException;
  }

  TaskRun(Toolkit toolkit, Message.Assignment assignment) {
    this.toolkit = toolkit;
    this.assignment = assignment;
    scratch = Path.of(".heddle-scratch").toAbsolutePath();
  }

  /** Returns the status of a map's output. */
  abstract byte[] run(Program program) throws IOException, InterruptedException;

  final byte[] run() throws IOException, InterruptedException {
    Files.createDirectory(scratch);
    byte[] status = run(Program.named(work().program()));
    // After a failure the whole container goes.
    JobFiles.LOCAL.delete(scratch.toString());
    return status;
  }

  /** Writes the task's part of the job's output, for the master to commit. */
  final void writePart(Program program, Producer producer)
      throws IOException, InterruptedException {
    Location folder = work().output();
    WritableByteChannel channel =
        folder == null ? Channels.newChannel(OutputStream.nullOutputStream()) : create(folder);
    try (RecordOutput out = new RecordOutput(channel, program.writesLines())) {
      output = out;
      producer.into(out);
      if (folder != null) {
        count("OUTPUT_RECORDS", out.records());
        count("OUTPUT_BYTES", out.bytes());
      }
    }
  }

  private WritableByteChannel create(Location folder) throws IOException {
    try {
      return files().of(folder).create(assignment.outputFile());
    } catch (NoSuchFileException e) {
      throw new IOException(
          "this node does not see the job's folder in "
              + folder.parent()
              + "; all nodes must share that path",
          e);
    }
  }

  final Message.Progress progress() {
    RecordOutput out = output;
    float fraction = (float) bytesDone.get() / (float) Math.max(1, assignment.split().length());
    return new Message.Progress(
        Math.min(1, fraction), advances.get() + recordsMoved + (out == null ? 0 : out.records()));
  }

  final Counters counters() {
    return counters;
  }

  @Override
  public final Work work() {
    return toolkit.job.work();
  }

  @Override
  public final JobFiles files() {
    return toolkit.files;
  }

  @Override
  public final boolean isMap() {
    return assignment.isMap();
  }

  @Override
  public final int index() {
    return assignment.index();
  }

  @Override
  public final int attempt() {
    return assignment.attempt();
  }

  @Override
  public final void count(String counter, long amount) {
    counters.add(counter, amount);
    advance(0);
  }

  @Override
  public final void advance(long bytes) {
    bytesDone.addAndGet(bytes);
    advances.incrementAndGet();
  }

  @Override
  public final String toString() {
    return (isMap() ? "map " : "reducer ") + index() + ", attempt " + attempt();
  }

  /** What every plugin is told. */
  class Context implements TaskContext {
    private final long memoryBytes;

    Context(long memoryBytes) {
      this.memoryBytes = memoryBytes;
    }

    public ShuffleJob job() {
      return new JobView(toolkit.job, toolkit.settings, assignment.maps());
    }

    @Override
    public PluginSettings settings() {
      return toolkit.settings;
    }

    @Override
    public int partitions() {
      return work().reducers();
    }

    @Override
    public KeyOrder keyOrder() {
      return KeyOrder.BYTES;
    }

    @Override
    public long memoryBytes() {
      return memoryBytes;
    }

    @Override
    public Path scratchFolder() {
      return scratch;
    }

    @Override
    public void count(String counter, long amount) {
      TaskRun.this.count(counter, amount);
    }
  }
}
