package dev.heddle.shuffle.merge;

import dev.heddle.shuffle.fetch.Body;
import dev.heddle.shuffle.fetch.FetchException;
import dev.heddle.shuffle.fetch.Sink;
import dev.heddle.shuffle.format.Segment;
import dev.heddle.spi.sort.RecordReader;
import dev.heddle.spi.sort.TaskContext;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Holds a reducer's segments within a budget, and merges them. When memory is full, a large segment
 * goes straight to disk, and a small one makes room by merging all that is in memory into one file.
 * So files are large, and few enough for one pass in all but the largest reducers.
 */
public final class RunStore implements Closeable {
  /** A segment is large if this many would fill the memory. */
  private static final int LARGE_SHARE = 16;

  private final TaskContext task;
  private final boolean compress;
  private final int width;
  private final int fileBufferBytes;
  private final Arena arena;
  private final Downloader downloader = new Downloader();
  private final AtomicInteger files = new AtomicInteger();
  private final Object spilling = new Object();
  private final List<Run> inMemory = new ArrayList<>();
  private final Queue<Run> onDisk =
      new PriorityQueue<>(Comparator.comparingLong(run -> run.segment().stored()));
  private @Nullable Merge last;
  private volatile boolean closed;

  /** The width, the most files to merge at once, is lowered if their buffers would not fit. */
  public RunStore(TaskContext task, PagePool pool, long budget, int width, boolean compress) {
    this.task = task;
    this.compress = compress;
    fileBufferBytes = (int) Math.max(8 * 1024, Math.min(128 * 1024, budget / 8 / width));
    long perFile = RunReader.bytesFor(Long.MAX_VALUE, compress, fileBufferBytes);
    this.width = (int) Math.max(2, Math.min(width, budget / 4 / perFile));
    arena = new Arena(pool, budget - this.width * perFile - RunWriter.BYTES);
  }

  /** Reads and checks a segment. Several threads may call it at once. */
  public Sink.Delivery receive(Segment segment, Body body)
      throws IOException, InterruptedException {
    if (segment.encoding() != Segment.PLAIN && segment.encoding() != Segment.LZ4) {
      throw FetchException.badOutput("it has the unknown encoding " + segment.encoding());
    }
    Arena.Lease lease = makeRoom(segment);
    Run run =
        lease == null
            ? new FileRun(newFile(), segment, fileBufferBytes)
            : new MemoryRun(lease, segment);
    try {
      int checksum =
          lease == null
              ? downloader.toFile(body, ((FileRun) run).path())
              : downloader.toMemory(body, lease);
      if (checksum != segment.checksum()) {
        throw FetchException.badOutput("it is corrupt, as its checksum does not match");
      }
    } catch (IOException | InterruptedException | RuntimeException e) {
      run.discard();
      throw e;
    }
    return new Sink.Delivery() {
      @Override
      public void keep() throws IOException {
        add(run);
      }

      @Override
      public void discard() throws IOException {
        run.discard();
      }
    };
  }

  /** Merges all that was kept. No segment may still be arriving. */
  public RecordReader merged() throws IOException {
    for (List<Run> pass = nextPass(); !pass.isEmpty(); pass = nextPass()) {
      add(mergeToFile(pass));
    }
    synchronized (this) {
      requireOpen();
      last = new Merge(takeAll(), task.keyOrder());
      return last;
    }
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    downloader.close();
    try (Merge unused = last) {
      new Merge(takeAll(), task.keyOrder()).close();
    } finally {
      arena.trim();
    }
  }

  private Arena.@Nullable Lease makeRoom(Segment segment) throws IOException {
    long heapBytes = MemoryRun.heapBytes(segment);
    Arena.Lease lease = arena.lease(segment.stored(), heapBytes);
    if (lease != null || segment.stored() > arena.budget() / LARGE_SHARE) {
      return lease;
    }
    synchronized (spilling) {
      lease = arena.lease(segment.stored(), heapBytes);
      if (lease != null) {
        return lease;
      }
      List<Run> runs = takeFromMemory();
      if (!runs.isEmpty()) {
        add(mergeToFile(runs));
      }
      // The next segments may need less in pages and more on the heap.
      arena.trim();
      return arena.lease(segment.stored(), heapBytes);
    }
  }

  private Run mergeToFile(List<Run> runs) throws IOException {
    Path path = newFile();
    try (Merge merge = new Merge(runs, task.keyOrder());
        OutputStream out = Files.newOutputStream(path, StandardOpenOption.CREATE_NEW)) {
      RunWriter writer = new RunWriter(out, compress);
      long records = 0;
      for (; merge.next(); records++) {
        requireOpen();
        writer.write(
            merge.key(),
            merge.keyOffset(),
            merge.keyLength(),
            merge.value(),
            merge.valueOffset(),
            merge.valueLength());
      }
      task.count("SPILLED_RECORDS", records);
      return new FileRun(path, writer.endSegment(), fileBufferBytes);
    } catch (IOException | RuntimeException e) {
      Files.deleteIfExists(path);
      throw e;
    }
  }

  /** The smallest files, and just so many that every later pass is full. */
  private synchronized List<Run> nextPass() {
    List<Run> pass = new ArrayList<>();
    if (onDisk.size() > width) {
      int count = 2 + (onDisk.size() - 2) % (width - 1);
      while (pass.size() < count) {
        pass.add(onDisk.remove());
      }
    }
    return pass;
  }

  private synchronized void add(Run run) throws IOException {
    if (closed || run.segment().raw() == 0) {
      run.discard();
    } else {
      (run instanceof MemoryRun ? inMemory : onDisk).add(run);
    }
  }

  private synchronized List<Run> takeFromMemory() {
    List<Run> runs = new ArrayList<>(inMemory);
    inMemory.clear();
    return runs;
  }

  private List<Run> takeAll() {
    List<Run> runs = takeFromMemory();
    runs.addAll(onDisk);
    onDisk.clear();
    return runs;
  }

  private Path newFile() {
    return task.scratchFolder().resolve("shuffle-" + files.getAndIncrement() + ".run");
  }

  private void requireOpen() throws IOException {
    if (closed) {
      throw new IOException("the shuffle has been closed");
    }
  }
}
