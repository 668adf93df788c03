package dev.heddle.nodemanager;

import dev.heddle.config.FileSettings;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** How much one download, or one archive's contents, may still write; and whether it is wanted. */
final class Allowance {
  /** What a file or folder is taken to cost besides its bytes. */
  static final int BLOCK = 4096;

  private final int limitMb;
  private final String verb;
  private final BooleanSupplier cancelled;
  private final byte[] buffer = new byte[128 << 10];
  private long used;

  /** The verb finishes "it ... the limit". */
  Allowance(int limitMb, String verb, BooleanSupplier cancelled) {
    this.limitMb = limitMb;
    this.verb = verb;
    this.cancelled = cancelled;
  }

  long used() {
    return used;
  }

  /** Throws unless that many more bytes would be allowed. */
  void expect(long bytes) throws IOException {
    if (cancelled.getAsBoolean()) {
      throw new InterruptedIOException("no container wants it any more");
    }
    if (bytes > ((long) limitMb << 20) - used) {
      throw new IOException(
          "it " + verb + " the limit of " + limitMb + " MB (" + FileSettings.MAX_RESOURCE_MB + ")");
    }
  }

  void take(long bytes) throws IOException {
    expect(bytes);
    used += bytes;
  }

  /** Copies to a new file, or to nowhere, and returns how many bytes. */
  long copy(InputStream in, @Nullable Path file) throws IOException {
    long before = used;
    try (OutputStream out =
        file == null
            ? OutputStream.nullOutputStream()
            : Files.newOutputStream(file, StandardOpenOption.CREATE_NEW)) {
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        take(count);
        try {
          out.write(buffer, 0, count);
        } catch (IOException e) {
          throw new FileSystemException(String.valueOf(file), null, e.getMessage());
        }
      }
    }
    return used - before;
  }
}
