package dev.heddle.mapreduce.io;

import dev.heddle.config.JobSettings;
import dev.heddle.mapreduce.fs.JobFiles;
import dev.heddle.mapreduce.io.Split.Piece;
import dev.heddle.mapreduce.job.JobException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * Cuts large files into splits, and packs small ones together. The same input is cut the same way.
 */
public final class Splitter {
  public static final int MOST_SPLITS = 100_000;

  private static final int MOST_PIECES = 1_000;

  /** So that no cut falls in or just after a byte-order mark. */
  private static final int SMALLEST_BYTES = 4;

  private final JobFiles files;
  private final long splitBytes;
  private final boolean packs;
  private final List<Split> splits = new ArrayList<>();
  private final List<Piece> open = new ArrayList<>();
  private long openBytes;

  /** Unless it {@code packs}, each split lies in one file. */
  public Splitter(JobFiles files, long splitBytes, boolean packs) {
    this.files = files;
    this.splitBytes = Math.max(SMALLEST_BYTES, splitBytes);
    this.packs = packs;
  }

  /**
   * Cuts anywhere, since a line goes with its first byte; but never a file that must be decoded.
   */
  public List<Split> cutText(List<InputFile> inputs) throws IOException {
    for (InputFile input : inputs) {
      boolean whole =
          input.length() <= splitBytes || !TextDecoding.isPlain(files, input.location());
      add(input, whole ? input.length() : splitBytes);
    }
    return finish();
  }

  /** Cuts between records, keeping their order. */
  public List<Split> cutRecords(List<InputFile> inputs, int recordBytes) throws IOException {
    for (InputFile input : inputs) {
      add(input, Math.max(recordBytes, splitBytes - splitBytes % recordBytes));
    }
    return finish();
  }

  private void add(InputFile input, long step) throws IOException {
    for (long offset = 0; offset < input.length(); ) {
      long left = input.length() - offset;
      // A short tail is not worth a map of its own.
      long length = left - step <= step / 10 ? left : step;
      if (!packs || open.size() == MOST_PIECES || openBytes + length > splitBytes) {
        close();
      }
      open.add(new Piece(input.location(), offset, length));
      openBytes += length;
      offset += length;
    }
  }

  private List<Split> finish() throws IOException {
    close();
    return splits;
  }

  private void close() throws IOException {
    if (open.isEmpty()) {
      return;
    }
    if (splits.size() == MOST_SPLITS) {
      throw JobException.refusal(
          "the job would have over %d maps; raise %s, or join small files"
              .formatted(MOST_SPLITS, JobSettings.SPLIT_BYTES));
    }
    Piece largest = Collections.max(open, Comparator.comparingLong(Piece::length));
    List<String> hosts =
        files
            .of(largest.file())
            .hosts(largest.file().path(), largest.offset() + largest.length() / 2);
    splits.add(new Split(List.copyOf(open), hosts));
    open.clear();
    openBytes = 0;
  }
}
