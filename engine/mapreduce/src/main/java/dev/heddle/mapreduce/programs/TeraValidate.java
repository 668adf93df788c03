package dev.heddle.mapreduce.programs;

import static dev.heddle.mapreduce.programs.TeraRows.KEY_BYTES;
import static dev.heddle.mapreduce.programs.TeraRows.ROW_BYTES;

import dev.heddle.mapreduce.fs.JobFiles;
import dev.heddle.mapreduce.fs.Location;
import dev.heddle.mapreduce.io.InputFile;
import dev.heddle.mapreduce.io.Split;
import dev.heddle.mapreduce.io.Split.Piece;
import dev.heddle.mapreduce.io.Splitter;
import dev.heddle.mapreduce.job.JobException;
import dev.heddle.mapreduce.job.Work;
import dev.heddle.spi.sort.RecordWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.CRC32;

/** Fails unless the rows are in order, within files and across them, and sums their checksums. */
final class TeraValidate implements Program {
  @Override
  public Reducers reducers() {
    return Reducers.NEVER;
  }

  @Override
  public Work prepare(Work work, List<InputFile> inputs, JobFiles files) {
    if (inputs.isEmpty()) {
      throw JobException.refusal(work.inputs().get(0) + " holds no files to validate");
    }
    TeraRows.requireWhole(inputs);
    return work;
  }

  /** Every split but the first begins with the last row of the one before. */
  @Override
  public List<Split> splits(Work work, List<InputFile> inputs, JobFiles files) throws IOException {
    TeraRows.requireWhole(inputs);
    List<Split> splits = new ArrayList<>();
    List<Piece> pieces = new ArrayList<>();
    for (Split split : new Splitter(files, work.splitBytes(), true).cutRecords(inputs, ROW_BYTES)) {
      pieces.addAll(split.pieces());
      splits.add(new Split(List.copyOf(pieces), split.hosts()));
      Piece last = pieces.get(pieces.size() - 1);
      pieces.clear();
      pieces.add(new Piece(last.file(), last.offset() + last.length() - ROW_BYTES, ROW_BYTES));
    }
    return splits;
  }

  @Override
  public void map(Split split, RecordWriter out, Task task) throws IOException {
    byte[] previous = new byte[KEY_BYTES];
    boolean borrowed = task.index() > 0;
    for (Piece piece : split.pieces()) {
      Check check = new Check(piece, previous, task);
      TeraRows.read(piece, task.files(), check);
      if (!borrowed) {
        task.count(TeraRows.CHECKSUM, check.checksum);
        task.count(Task.INPUT_RECORDS, piece.length() / ROW_BYTES);
      }
      borrowed = false;
    }
  }

  @Override
  public boolean writesLines() {
    return false;
  }

  private static final class Check implements TeraRows.Batch {
    private final Location file;
    private final byte[] previous;
    private final Task task;
    private final CRC32 crc = new CRC32();
    private long row;
    private long checksum;

    Check(Piece piece, byte[] previous, Task task) {
      this.file = piece.file();
      this.previous = previous;
      this.task = task;
      this.row = piece.offset() / ROW_BYTES;
    }

    @Override
    public void accept(byte[] rows, int length) {
      for (int at = 0; at < length; at += ROW_BYTES) {
        row++;
        if (Arrays.compareUnsigned(previous, 0, KEY_BYTES, rows, at, at + KEY_BYTES) > 0) {
          HexFormat hex = HexFormat.of();
          throw JobException.failure(
              "row %d of %s is out of order: its key is %s, after %s"
                  .formatted(
                      row, file, hex.formatHex(rows, at, at + KEY_BYTES), hex.formatHex(previous)));
        }
        System.arraycopy(rows, at, previous, 0, KEY_BYTES);
        crc.reset();
        crc.update(rows, at, ROW_BYTES);
        checksum += crc.getValue();
      }
      task.advance(length);
    }
  }
}
