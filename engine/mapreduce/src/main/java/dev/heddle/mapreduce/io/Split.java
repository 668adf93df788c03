package dev.heddle.mapreduce.io;

import dev.heddle.mapreduce.fs.Location;
import dev.heddle.mapreduce.job.Wire;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.List;

/**
 * The input of one map.
 *
 * @param hosts where it is nearest
 */
public record Split(List<Piece> pieces, List<String> hosts) {
  /** A range of a file's bytes. */
  public record Piece(Location file, long offset, long length) {}

  public long length() {
    long length = 0;
    for (Piece piece : pieces) {
      length += piece.length();
    }
    return length;
  }

  /** Leaves out the hosts, which only the master needs, and which may change during a job. */
  public static void write(DataOutputStream out, Split split) throws IOException {
    out.writeInt(split.pieces.size());
    for (Piece piece : split.pieces) {
      Wire.writeLocation(out, piece.file());
      out.writeLong(piece.offset());
      out.writeLong(piece.length());
    }
  }

  public static Split read(DataInputStream in) throws IOException {
    return new Split(
        Wire.readList(
            in, from -> new Piece(Wire.readLocation(from), from.readLong(), from.readLong())),
        List.of());
  }
}
