package dev.heddle.runtime;

import dev.heddle.protocol.internal.LogChunk;
import dev.heddle.protocol.internal.LogCursor;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A container's log file, on its node or gathered. One that outgrows its limit loses its middle,
 * which becomes a hole, so that offsets stay true while the container writes on. The file {@code
 * .NAME.cut} beside it says where. The folder may be a user's, so no link is followed.
 */
public record LogFile(Path path) {
  private static final String VERSION = "heddle-log-cut 1";

  /** The bytes from one offset up to another are gone. */
  public record Cut(long from, long to) {
    public static final Cut NONE = new Cut(0, 0);
  }

  /** A link or a pipe counts as empty. */
  public long size() throws IOException {
    try {
      BasicFileAttributes attributes =
          Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
      return attributes.isRegularFile() ? attributes.size() : 0;
    } catch (NoSuchFileException e) {
      return 0;
    }
  }

  /**
   * Reads on from the cursor, over any cut.
   *
   * @param size as measured before
   * @param whole whether the writer had ended by then
   */
  public LogChunk read(LogCursor cursor, int limit, long size, boolean whole) throws IOException {
    long offset = cursor.offset();
    if (offset >= size) {
      return LogChunk.empty(cursor, whole ? LogChunk.State.ENDED : LogChunk.State.OPEN);
    }
    Cut cut = cut();
    long start = offset >= cut.from() && offset < cut.to() ? cut.to() : offset;
    long end = start < cut.from() ? Math.min(cut.from(), size) : size;
    byte[] data = bytes(start, (int) Math.max(0, Math.min(limit, end - start)));
    if (!cut().equals(cut)) {
      // What was read may be the new hole's zeros.
      return LogChunk.empty(cursor, LogChunk.State.OPEN);
    }
    long next = start + data.length;
    return new LogChunk(
        new LogCursor(cursor.container(), cursor.file(), next),
        start - offset,
        data,
        whole && next >= size ? LogChunk.State.ENDED : LogChunk.State.OPEN);
  }

  /** The bytes at an offset, with no regard to a cut. */
  public byte[] bytes(long offset, int limit) throws IOException {
    if (limit == 0 || size() <= offset) {
      return new byte[0];
    }
    try (FileChannel channel = FileChannel.open(path, LinkOption.NOFOLLOW_LINKS)) {
      return Channels.newInputStream(channel.position(offset)).readNBytes(limit);
    }
  }

  public Cut cut() throws IOException {
    String text = new String(new LogFile(note("cut")).bytes(0, 100), StandardCharsets.US_ASCII);
    if (text.isEmpty()) {
      return Cut.NONE;
    }
    Matcher fields = Pattern.compile(VERSION + " ([0-9]{1,18}) ([0-9]{1,18})\n").matcher(text);
    if (!fields.matches()) {
      throw new IOException(note("cut") + " is damaged, or from a newer release of Heddle");
    }
    Cut cut = new Cut(Long.parseLong(fields.group(1)), Long.parseLong(fields.group(2)));
    // A file that is shorter than its cut has been truncated, and is being written afresh.
    return cut.from() < cut.to() && cut.to() <= size() ? cut : Cut.NONE;
  }

  /** Tells readers of a cut. Call it before the bytes go. */
  public void noteCut(Cut cut) throws IOException {
    Path fresh = note("new");
    Files.deleteIfExists(fresh);
    Files.writeString(
        fresh, VERSION + " " + cut.from() + " " + cut.to() + "\n", StandardOpenOption.CREATE_NEW);
    Files.move(fresh, note("cut"), StandardCopyOption.ATOMIC_MOVE);
  }

  private Path note(String suffix) {
    return path.resolveSibling("." + path.getFileName() + "." + suffix);
  }
}
