package dev.heddle.mapreduce.io;

import dev.heddle.mapreduce.job.JobException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A cursor over a stream's lines, without their ends. The last line needs no end. */
public final class LineReader {
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ONES = 0x0101010101010101L;

  /** A line is held whole, and its buffer is copied as it grows. */
  private static final int LONGEST = (int) Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 4);

  private final boolean returnEndsLine;
  private byte[] buffer;
  private InputStream in = InputStream.nullInputStream();
  private String source = "";

  /** The stream's offset at the start of the buffer. */
  private long base;

  private int position;
  private int limit;
  private int start;
  private int length;
  private boolean afterReturn;

  /** With {@code returnEndsLine}, CR and CRLF end a line as LF does. */
  public LineReader(int bufferBytes, boolean returnEndsLine) {
    this.buffer = new byte[bufferBytes];
    this.returnEndsLine = returnEndsLine;
  }

  /** Starts on a stream, whose first byte counts as being at the offset. */
  public void reset(InputStream in, String source, long offset) {
    this.in = in;
    this.source = source;
    base = offset;
    position = 0;
    limit = 0;
    afterReturn = false;
  }

  /** Moves to the next line, if there is one that starts before the offset {@code end}. */
  public boolean next(long end) throws IOException {
    if (afterReturn) {
      afterReturn = false;
      if ((position < limit || fill()) && buffer[position] == '\n') {
        position++;
      }
    }
    if (base + position >= end) {
      return false;
    }
    int at = findEnd(position);
    while (at == limit) {
      int scanned = at - position;
      if (!fill()) {
        take(limit, limit);
        return length > 0;
      }
      at = findEnd(position + scanned);
    }
    afterReturn = buffer[at] == '\r';
    take(at, at + 1);
    return true;
  }

  /** Passes over the rest of a line without holding it, but gives up at the offset {@code end}. */
  void skipLine(long end) throws IOException {
    while (base + position < end && (position < limit || fill())) {
      position = findEnd(position);
      if (position < limit) {
        afterReturn = buffer[position++] == '\r';
        return;
      }
    }
  }

  /** The offset of the first byte that has not been handed out. */
  long position() {
    return base + position;
  }

  public byte[] buffer() {
    return buffer;
  }

  public int start() {
    return start;
  }

  public int length() {
    return length;
  }

  private void take(int lineEnd, int next) {
    start = position;
    length = lineEnd - position;
    position = next;
  }

  private int findEnd(int from) {
    int at = from;
    while (at < limit) {
      if (at + Long.BYTES <= limit) {
        // The lowest bit that is set marks the first byte that is at most CR.
        long word = (long) LONG.get(buffer, at);
        long controls = (word - ONES * ('\r' + 1)) & ~word & (ONES << 7);
        if (controls == 0) {
          at += Long.BYTES;
          continue;
        }
        at += Long.numberOfTrailingZeros(controls) >>> 3;
      }
      if (buffer[at] == '\n' || (buffer[at] == '\r' && returnEndsLine)) {
        break;
      }
      at++;
    }
    return at;
  }

  private boolean fill() throws IOException {
    if (position > 0) {
      System.arraycopy(buffer, position, buffer, 0, limit - position);
      base += position;
      limit -= position;
      position = 0;
    } else if (limit == buffer.length) {
      if (limit >= LONGEST) {
        throw JobException.failure(
            "%s has a line of over %d MB, at byte %d; a line may take a quarter of the task's heap, up to 1 GB, so raise its memory.mb setting"
                .formatted(source, LONGEST >> 20, base));
      }
      buffer = Arrays.copyOf(buffer, (int) Math.min(LONGEST, 2L * limit));
    }
    // The JDK copies through a direct buffer as large as the read.
    int count = in.read(buffer, limit, Math.min(buffer.length - limit, 1 << 18));
    limit += Math.max(0, count);
    return count >= 0;
  }
}
