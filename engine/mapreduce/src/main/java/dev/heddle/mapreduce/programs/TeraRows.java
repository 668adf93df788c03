package dev.heddle.mapreduce.programs;

import dev.heddle.mapreduce.fs.JobFiles;
import dev.heddle.mapreduce.io.InputFile;
import dev.heddle.mapreduce.io.Split.Piece;
import dev.heddle.mapreduce.job.JobException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.util.List;

/** The sort benchmark's rows, as Hadoop's jobs also have them: 10 bytes of key and 90 of value. */
public final class TeraRows {
  /** The counter that sums each row's CRC-32, and so does not depend on their order. */
  public static final String CHECKSUM = "CHECKSUM";

  public static final int ROW_BYTES = 100;

  static final int KEY_BYTES = 10;

  private static final int BUFFER_BYTES = 2_000 * ROW_BYTES;

  private TeraRows() {}

  /** Takes whole rows, from the start of a buffer. */
  @FunctionalInterface
  interface Batch {
    void accept(byte[] rows, int length) throws IOException;
  }

  static void requireWhole(List<InputFile> inputs) {
    for (InputFile input : inputs) {
      if (input.length() % ROW_BYTES != 0) {
        throw JobException.refusal(
            "%s has %d bytes, which is not a whole number of %d-byte rows; teragen writes such rows"
                .formatted(input.location(), input.length(), ROW_BYTES));
      }
    }
  }

  static void read(Piece piece, JobFiles files, Batch batch) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate((int) Math.min(BUFFER_BYTES, piece.length()));
    try (ReadableByteChannel in = files.open(piece.file(), piece.offset())) {
      for (long left = piece.length(); left > 0; left -= buffer.limit()) {
        buffer.clear().limit((int) Math.min(BUFFER_BYTES, left));
        while (buffer.hasRemaining()) {
          if (in.read(buffer) < 0) {
            throw JobException.failure(piece.file() + " has shrunk since the job began");
          }
        }
        batch.accept(buffer.array(), buffer.limit());
      }
    }
  }
}
