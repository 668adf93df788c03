package dev.heddle.protocol.internal;

import dev.heddle.protocol.ContainerId;

/**
 * A place in one of a container's log files.
 *
 * @param file a name in the container's log folder, such as {@link #STDOUT}
 * @param offset how many bytes have been read
 */
public record LogCursor(ContainerId container, String file, long offset) {
  public static final String STDOUT = "stdout";
  public static final String STDERR = "stderr";

  public LogCursor {
    if (file.isEmpty()
        || file.length() > 255
        || file.startsWith(".")
        || file.contains("/")
        || file.contains("\0")) {
      throw new IllegalArgumentException("a log file's name must be a plain name, such as stdout");
    }
    if (offset < 0) {
      throw new IllegalArgumentException("a log offset must not be negative");
    }
  }
}
