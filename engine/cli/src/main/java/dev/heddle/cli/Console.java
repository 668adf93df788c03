package dev.heddle.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.config.Printable;
import dev.heddle.protocol.internal.Json;
import dev.heddle.protocol.internal.JsonObject;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * Standard output and error, and the progress line that shares a terminal with them. Hold this
 * object's lock to keep several writes together.
 */
final class Console {
  private static final String ERASE_LINE = "\r\u001b[K";
  private static final String WRAP_OFF = "\u001b[?7l";
  private static final String WRAP_ON = "\u001b[?7h";

  final Stream out = new Stream(FileDescriptor.out, 1);
  final Stream err = new Stream(FileDescriptor.err, 2);

  private String progress = "";
  private volatile boolean progressShown;
  private volatile boolean silenced;

  /** One of the two streams, unbuffered. */
  final class Stream {
    private final OutputStream file;
    private final boolean terminal;
    private boolean midLine;

    private Stream(FileDescriptor descriptor, int number) {
      file = new FileOutputStream(descriptor);
      terminal = isTerminal(number);
    }

    void write(byte[] bytes, int offset, int length) {
      synchronized (Console.this) {
        if (length == 0 || silenced) {
          return;
        }
        eraseProgress();
        try {
          file.write(bytes, offset, length);
        } catch (IOException e) {
          // A reader such as `head` has had enough.
          throw Objects.equals(e.getMessage(), "Broken pipe")
              ? Failure.silent()
              : Failure.of("cannot write the output", e);
        }
        midLine = bytes[offset + length - 1] != '\n';
        drawProgress();
      }
    }

    void print(String text) {
      byte[] bytes = text.getBytes(UTF_8);
      write(bytes, 0, bytes.length);
    }

    /** Prints one line, starting a new one if the last write left its own open. */
    void line(String text) {
      synchronized (Console.this) {
        print((midLine ? "\n" : "") + text + "\n");
      }
    }
  }

  /** Tells the user something, on stderr. */
  void note(String message) {
    try {
      err.line(asNote(message));
    } catch (Failure e) {
      // There is nowhere left to complain.
    }
  }

  void json(JsonObject document) {
    out.line(Json.pretty(document));
  }

  boolean showsProgress() {
    return err.terminal;
  }

  /** Shows a line below the output, on a terminal only. Empty removes it. */
  synchronized void progress(String text) {
    if (!text.equals(progress)) {
      progress = text;
      if (text.isEmpty()) {
        eraseProgress();
      }
      drawProgress();
    }
  }

  /** Drops all further output. It takes no lock, since a writer may be stuck on a full pipe. */
  void silence() {
    silenced = true;
    eraseProgress();
  }

  /** A note that gets through even after {@link #silence}. */
  void lastWords(String message) {
    control((err.terminal ? ERASE_LINE : "") + asNote(message) + "\n");
  }

  private static String asNote(String message) {
    // Scripts match Hadoop's sentence about memory up to its line's end, so that break stays.
    return Arrays.stream(message.strip().split("(?<=Killing container\\.)\n"))
        .map(part -> Printable.line(part.replace('\n', ' ')))
        .collect(Collectors.joining("\n", "heddle: ", ""));
  }

  private void eraseProgress() {
    if (progressShown) {
      progressShown = false;
      control(ERASE_LINE);
    }
  }

  private void drawProgress() {
    boolean lineInUse = err.midLine || (out.terminal && out.midLine);
    if (err.terminal && !progress.isEmpty() && !lineInUse && !silenced) {
      progressShown = true;
      control(ERASE_LINE + WRAP_OFF + progress + WRAP_ON);
    }
  }

  private void control(String text) {
    try {
      err.file.write(text.getBytes(UTF_8));
    } catch (IOException e) {
      // There is nowhere left to complain.
    }
  }

  /** {@link System#console} says nothing about stderr, and nothing at all if stdout is piped. */
  private static boolean isTerminal(int descriptor) {
    try {
      String device = Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor)).toString();
      return (device.startsWith("/dev/pts/") || device.startsWith("/dev/tty"))
          && !Objects.equals(System.getenv("TERM"), "dumb");
    } catch (IOException e) {
      return false;
    }
  }
}
