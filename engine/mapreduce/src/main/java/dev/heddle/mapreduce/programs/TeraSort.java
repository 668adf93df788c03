package dev.heddle.mapreduce.programs;

import static dev.heddle.mapreduce.programs.TeraRows.KEY_BYTES;
import static dev.heddle.mapreduce.programs.TeraRows.ROW_BYTES;

import dev.heddle.mapreduce.fs.JobFiles;
import dev.heddle.mapreduce.io.InputFile;
import dev.heddle.mapreduce.io.Split;
import dev.heddle.mapreduce.io.Split.Piece;
import dev.heddle.mapreduce.io.Splitter;
import dev.heddle.mapreduce.job.Work;
import dev.heddle.spi.sort.RecordWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/** Sorts rows by key. Each reducer takes a range of keys, so the parts follow one another. */
final class TeraSort implements Program {
  private static final String BOUNDS = "bounds";
  private static final int SAMPLED_PLACES = 64;
  private static final int SAMPLES_PER_REDUCER = 500;
  private static final int MOST_SAMPLES = 200_000;

  @Override
  public Reducers reducers() {
    return Reducers.ALWAYS;
  }

  /** Chooses the ranges from a sample. */
  @Override
  public Work prepare(Work work, List<InputFile> inputs, JobFiles files) throws IOException {
    TeraRows.requireWhole(inputs);
    List<byte[]> keys =
        sample(inputs, files, Math.min(MOST_SAMPLES, SAMPLES_PER_REDUCER * (work.reducers() - 1)));
    keys.sort(Arrays::compareUnsigned);
    StringBuilder bounds = new StringBuilder();
    for (int i = 1; i < work.reducers() && !keys.isEmpty(); i++) {
      HexFormat.of().formatHex(bounds, keys.get((int) ((long) keys.size() * i / work.reducers())));
    }
    return work.withArgument(BOUNDS, bounds.toString());
  }

  /** Takes runs of rows at even steps, so that input which is sorted already is shared out too. */
  private static List<byte[]> sample(List<InputFile> inputs, JobFiles files, int wanted)
      throws IOException {
    List<byte[]> keys = new ArrayList<>();
    int places = Math.max(SAMPLED_PLACES, Math.min(1_000, wanted / SAMPLES_PER_REDUCER * 4));
    long step = Math.max(1, InputFile.totalLength(inputs) / ROW_BYTES / places) * ROW_BYTES;
    long run = Math.min(step, (long) (wanted / places) * ROW_BYTES);
    long offset = 0;
    for (InputFile input : inputs) {
      for (; offset < input.length() && run > 0; offset += step) {
        TeraRows.read(
            new Piece(input.location(), offset, Math.min(run, input.length() - offset)),
            files,
            (rows, length) -> {
              for (int at = 0; at < length; at += ROW_BYTES) {
                keys.add(Arrays.copyOfRange(rows, at, at + KEY_BYTES));
              }
            });
      }
      offset -= input.length();
    }
    return keys;
  }

  @Override
  public List<Split> splits(Work work, List<InputFile> inputs, JobFiles files) throws IOException {
    TeraRows.requireWhole(inputs);
    return new Splitter(files, work.splitBytes(), true).cutRecords(inputs, ROW_BYTES);
  }

  @Override
  public void map(Split split, RecordWriter out, Task task) throws IOException {
    for (Piece piece : split.pieces()) {
      TeraRows.read(
          piece,
          task.files(),
          (rows, length) -> {
            for (int at = 0; at < length; at += ROW_BYTES) {
              out.write(rows, at, KEY_BYTES, rows, at + KEY_BYTES, ROW_BYTES - KEY_BYTES);
            }
            task.advance(length);
          });
    }
    task.count(Task.INPUT_RECORDS, split.length() / ROW_BYTES);
  }

  @Override
  public Partitioner partitioner(Work work) {
    return new Ranges(HexFormat.of().parseHex(work.argument(BOUNDS)));
  }

  @Override
  public boolean writesLines() {
    return false;
  }

  /** A key's partition is the number of bounds that are not above it. */
  private static final class Ranges implements Partitioner {
    private static final int BITS = 12;

    private final byte[] bounds;

    /** By a key's first bits, how many bounds have lower ones. Most keys need no comparison. */
    private final int[] below = new int[(1 << BITS) + 1];

    Ranges(byte[] bounds) {
      this.bounds = bounds;
      for (int at = 0; at < bounds.length; at += KEY_BYTES) {
        below[firstBits(bounds, at) + 1]++;
      }
      for (int i = 1; i < below.length; i++) {
        below[i] += below[i - 1];
      }
    }

    @Override
    public int partition(byte[] key, int offset, int length) {
      int bits = firstBits(key, offset);
      int low = below[bits];
      int high = below[bits + 1];
      while (low < high) {
        int middle = (low + high) >>> 1;
        int at = middle * KEY_BYTES;
        if (Arrays.compareUnsigned(bounds, at, at + KEY_BYTES, key, offset, offset + KEY_BYTES)
            <= 0) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      return low;
    }

    private static int firstBits(byte[] key, int offset) {
      return ((key[offset] & 0xff) << 8 | (key[offset + 1] & 0xff)) >>> (16 - BITS);
    }
  }
}
