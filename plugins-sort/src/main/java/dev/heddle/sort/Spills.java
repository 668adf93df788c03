package dev.heddle.sort;

import dev.heddle.spi.sort.PartitionedWriter;
import dev.heddle.spi.sort.TaskContext;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A collector's sorted runs on disk, and their merge. One thread uses it at a time. */
final class Spills implements Closeable {
  /** Collectors may share a folder. */
  static final AtomicLong FILE_NUMBERS = new AtomicLong();

  private final TaskContext task;
  private final SortSettings settings;
  private final Budget budget;
  private final @Nullable PartitionCombiner combiner;
  private final Queue<SpillFile> runs =
      new PriorityQueue<>(Comparator.comparingLong(SpillFile::bytes));

  /** Every file that may exist, finished or not. */
  private final Set<Path> files = new HashSet<>();

  private final List<SpillReader> readers = new ArrayList<>();
  private int spills;

  private interface Content {
    void writeTo(PartitionedWriter out) throws IOException;
  }

  Spills(
      TaskContext task,
      SortSettings settings,
      Budget budget,
      @Nullable PartitionCombiner combiner) {
    this.task = task;
    this.settings = settings;
    this.budget = budget;
    this.combiner = combiner;
  }

  /** Sorts, combines and writes a batch, and clears it. */
  void spill(Batch batch) throws IOException {
    if (!batch.isEmpty()) {
      countSpill();
      write(out -> Drain.into(out, sorted(batch), combiner));
    }
    batch.clear();
  }

  /** Makes a run of one record that no batch can hold. */
  void spillRecord(
      int partition,
      byte[] key,
      int keyOffset,
      int keyLength,
      byte[] value,
      int valueOffset,
      int valueLength)
      throws IOException {
    countSpill();
    write(
        out -> {
          out.startPartition(partition);
          out.write(key, keyOffset, keyLength, value, valueOffset, valueLength);
        });
  }

  /** Merges the runs with the last batch, which need not go to disk. */
  void finish(Batch last, PartitionedWriter out) throws IOException {
    if (runs.isEmpty()) {
      Drain.into(out, sorted(last), combiner);
      return;
    }
    boolean combineAgain = spills + (last.isEmpty() ? 0 : 1) >= settings.minSpillsToCombine();
    if (combiner != null && !combineAgain) {
      spill(last);
    }
    int largest = runs.stream().mapToInt(SpillFile::largestRecord).max().orElseThrow();
    int fanIn = Math.min(settings.mergeFactor(), budget.fanIn(largest));
    while (runs.size() > fanIn) {
      // The first pass takes just enough of the smallest runs that every later one is full.
      List<SpillFile> smallest = take((runs.size() - 2) % (fanIn - 1) + 2);
      write(file -> Drain.into(file, new Merger(open(smallest), task.keyOrder()), null));
      discard(smallest);
    }
    List<SpillFile> rest = take(runs.size());
    List<Cursor> sources = open(rest);
    sources.add(sorted(last));
    Drain.into(out, new Merger(sources, task.keyOrder()), combineAgain ? combiner : null);
    discard(rest);
  }

  private Cursor sorted(Batch batch) {
    return new SortedBatch(batch, task.keyOrder(), budget);
  }

  private void countSpill() throws IOException {
    if (spills++ == settings.maxSpills()) {
      throw new IOException(
          "the map's output needs more than the %d spill files that %s allows"
              .formatted(settings.maxSpills(), SortSettings.MAX_SPILLS));
    }
    task.count(SortCounters.SPILLS, 1);
  }

  private void write(Content content) throws IOException {
    Path path = task.scratchFolder().resolve("spill-" + FILE_NUMBERS.getAndIncrement());
    files.add(path);
    try (SpillWriter writer = new SpillWriter(path, task, budget)) {
      content.writeTo(writer);
      runs.add(writer.finish());
    }
  }

  private List<SpillFile> take(int count) {
    List<SpillFile> taken = new ArrayList<>();
    while (taken.size() < count) {
      taken.add(runs.remove());
    }
    return taken;
  }

  private List<Cursor> open(List<SpillFile> sources) throws IOException {
    for (SpillFile source : sources) {
      readers.add(new SpillReader(source, task.partitions(), budget));
    }
    return new ArrayList<>(readers);
  }

  private void discard(List<SpillFile> merged) throws IOException {
    release(merged.stream().map(SpillFile::path).toList());
  }

  /** Closes the readers and deletes these files, all of them even if some fail. */
  private void release(List<Path> paths) throws IOException {
    List<Closeable> steps = new ArrayList<>(readers);
    readers.clear();
    for (Path path : paths) {
      files.remove(path);
      steps.add(() -> Files.deleteIfExists(path));
    }
    IOException failure = null;
    for (Closeable step : steps) {
      try {
        step.close();
      } catch (IOException e) {
        failure = failure == null ? e : failure;
      }
    }
    if (failure != null) {
      throw failure;
    }
  }

  @Override
  public void close() throws IOException {
    runs.clear();
    release(List.copyOf(files));
  }
}
