package dev.heddle.nodemanager;

import dev.heddle.runtime.LogFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A log file as it was at one moment, for readers that must state its length first. A line stands
 * in for any part that was cut.
 */
public final class WholeLog {
  private final LogFile file;
  private final LogFile.Cut cut;
  private final byte[] note;
  private final long length;

  private WholeLog(LogFile file) throws IOException {
    this.file = file;
    cut = file.cut();
    long gone = cut.to() - cut.from();
    note =
        (gone == 0 ? "" : "\n[" + gone + " bytes were cut here]\n")
            .getBytes(StandardCharsets.US_ASCII);
    length = Math.max(cut.to(), file.size()) - gone + note.length;
  }

  /** The plain files in a container's log folder, by name. */
  static List<WholeLog> in(Path folder) {
    List<WholeLog> logs = new ArrayList<>();
    for (String name : FileTrees.names(folder).stream().sorted().toList()) {
      try {
        Path path = folder.resolve(name);
        if (!name.startsWith(".") && Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS)) {
          logs.add(new WholeLog(new LogFile(path)));
        }
      } catch (IOException | IllegalArgumentException e) {
        // The folder is the user's. What they have made unreadable must not hide the rest.
      }
    }
    return logs;
  }

  public String name() {
    return String.valueOf(file.path().getFileName());
  }

  public long length() {
    return length;
  }

  long modified() {
    return file.path().toFile().lastModified();
  }

  /** Yields exactly that range, with line ends for whatever the file has lost since. */
  public InputStream open(long from, long to) {
    return new InputStream() {
      private long position = from;

      @Override
      public int read() throws IOException {
        return position < to ? bytes(position++, 1)[0] & 0xff : -1;
      }

      @Override
      public int read(byte[] buffer, int offset, int limit) throws IOException {
        if (position >= to) {
          return -1;
        }
        byte[] bytes = bytes(position, (int) Math.min(limit, to - position));
        System.arraycopy(bytes, 0, buffer, offset, bytes.length);
        position += bytes.length;
        return bytes.length;
      }
    };
  }

  private byte[] bytes(long position, int limit) throws IOException {
    long pastCut = position - cut.from();
    if (pastCut >= 0 && pastCut < note.length) {
      return Arrays.copyOfRange(note, (int) pastCut, (int) Math.min(note.length, pastCut + limit));
    }
    int wanted = pastCut < 0 ? (int) Math.min(limit, -pastCut) : limit;
    byte[] bytes = file.bytes(pastCut < 0 ? position : cut.to() + pastCut - note.length, wanted);
    if (bytes.length == 0) {
      bytes = new byte[wanted];
      Arrays.fill(bytes, (byte) '\n');
    }
    return bytes;
  }
}
