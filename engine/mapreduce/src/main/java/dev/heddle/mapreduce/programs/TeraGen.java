package dev.heddle.mapreduce.programs;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.heddle.mapreduce.fs.JobFiles;
import dev.heddle.mapreduce.io.InputFile;
import dev.heddle.mapreduce.io.Split;
import dev.heddle.mapreduce.job.Work;
import dev.heddle.spi.sort.RecordWriter;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.zip.CRC32;

/** Writes rows with random keys. A row depends on its number alone. */
final class TeraGen implements Program {
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
  private static final byte[] DIGITS = "0123456789ABCDEF".getBytes(US_ASCII);
  private static final int NUMBER_END = 42;
  private static final int FILLER_START = 52;

  @Override
  public Reducers reducers() {
    return Reducers.NEVER;
  }

  /** Each piece is a range of the rows to be made, as if they were in one file. */
  @Override
  public List<Split> splits(Work work, List<InputFile> inputs, JobFiles files) {
    long rows = Long.parseLong(work.argument("rows"));
    int maps = Integer.parseInt(work.argument("maps"));
    List<Split> splits = new ArrayList<>();
    long offset = 0;
    for (int map = 0; map < maps; map++) {
      long length = (rows / maps + (map < rows % maps ? 1 : 0)) * TeraRows.ROW_BYTES;
      splits.add(
          new Split(
              List.of(new Split.Piece(Objects.requireNonNull(work.output()), offset, length)),
              List.of()));
      offset += length;
    }
    return splits;
  }

  @Override
  public void map(Split split, RecordWriter out, Task task) throws IOException {
    byte[] row = new byte[TeraRows.ROW_BYTES];
    Arrays.fill(row, (byte) '0');
    CRC32 crc = new CRC32();
    long checksum = 0;
    long first = split.pieces().get(0).offset() / TeraRows.ROW_BYTES;
    long count = split.length() / TeraRows.ROW_BYTES;
    for (long i = 0; i < count; i++) {
      fill(row, first + i);
      crc.reset();
      crc.update(row);
      checksum += crc.getValue();
      out.write(
          row, 0, TeraRows.KEY_BYTES, row, TeraRows.KEY_BYTES, row.length - TeraRows.KEY_BYTES);
      if (i % 4096 == 4095) {
        task.advance(4096L * TeraRows.ROW_BYTES);
      }
    }
    task.count(TeraRows.CHECKSUM, checksum);
  }

  @Override
  public boolean writesLines() {
    return false;
  }

  private static void fill(byte[] row, long number) {
    long random = mix(number);
    LONG.set(row, 0, random);
    random = mix(random);
    row[8] = (byte) (random >>> 56);
    row[9] = (byte) (random >>> 48);
    for (int digit = 0; digit < 16; digit++) {
      row[NUMBER_END - 1 - digit] = DIGITS[(int) (number >>> (4 * digit)) & 15];
    }
    for (int at = FILLER_START; at < row.length; at += 4, random >>>= 4) {
      Arrays.fill(row, at, at + 4, DIGITS[(int) random & 15]);
    }
  }

  /** SplitMix64, which gives no two numbers the same result. */
  private static long mix(long number) {
    long z = (number + 1) * 0x9e3779b97f4a7c15L;
    z = (z ^ (z >>> 30)) * 0xbf58476d1ce4e5b9L;
    z = (z ^ (z >>> 27)) * 0x94d049bb133111ebL;
    return z ^ (z >>> 31);
  }
}
