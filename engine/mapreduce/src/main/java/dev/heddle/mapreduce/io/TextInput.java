package dev.heddle.mapreduce.io;

import dev.heddle.mapreduce.fs.JobFiles;
import dev.heddle.mapreduce.io.Split.Piece;
import dev.heddle.mapreduce.job.JobException;
import java.io.Closeable;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.util.Iterator;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.zip.ZipException;

/** A cursor over the lines that start in a split. Bytes that are not UTF-8 pass unchanged. */
public final class TextInput implements Closeable {
  private static final int BUFFER_BYTES = 128 << 10;

  private final Iterator<Piece> pieces;
  private final JobFiles files;
  private final LongConsumer bytesRead;
  private final LineReader lines = new LineReader(BUFFER_BYTES, true);
  private InputStream in = InputStream.nullInputStream();
  private String source = "";
  private long end;

  /** It tells {@code bytesRead} of each read from a file. */
  public TextInput(Split split, JobFiles files, LongConsumer bytesRead) {
    this.pieces = split.pieces().iterator();
    this.files = files;
    this.bytesRead = bytesRead;
  }

  public boolean next() throws IOException {
    try {
      while (!lines.next(end)) {
        if (end != Long.MAX_VALUE && lines.position() < end) {
          throw JobException.failure(source + " has shrunk since the job began");
        }
        if (!pieces.hasNext()) {
          return false;
        }
        open(pieces.next());
      }
      return true;
    } catch (ZipException | EOFException e) {
      if (end != Long.MAX_VALUE) {
        throw e;
      }
      throw JobException.failure(
          source + " is a damaged gzip file: " + Objects.toString(e.getMessage(), "it ends early"));
    }
  }

  /** The present line. */
  public LineReader line() {
    return lines;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  private void open(Piece piece) throws IOException {
    in.close();
    source = piece.file().toString();
    // The byte before the piece tells whether a line starts with it.
    long from = Math.max(0, piece.offset() - 1);
    in = counted(files.open(piece.file(), from));
    if (piece.offset() > 0) {
      end = piece.offset() + piece.length();
      lines.reset(in, source, from);
      lines.skipLine(end);
      return;
    }
    end = Long.MAX_VALUE;
    TextDecoding.Text text = TextDecoding.decode(piece.file(), in);
    in = text.bytes();
    lines.reset(in, source, text.start());
    if (text.isPlain()) {
      end = piece.length();
    }
  }

  private InputStream counted(ReadableByteChannel channel) {
    return new FilterInputStream(Channels.newInputStream(channel)) {
      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        int count = super.read(into, offset, length);
        bytesRead.accept(Math.max(0, count));
        return count;
      }
    };
  }
}
