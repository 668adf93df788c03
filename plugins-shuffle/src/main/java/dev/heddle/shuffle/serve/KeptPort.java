package dev.heddle.shuffle.serve;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.net.BindException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.ThreadLocalRandom;

/** Keeps a freely chosen port over restarts, since reducers have been told it. */
final class KeptPort {
  /** Below the range that outgoing connections draw on, so it stays free while the node is down. */
  private static final int FIRST = 14_000;

  private static final int CHOICES = 4_000;
  private static final int TRIES = 200;
  private static final String PREFIX = "version=1 port=";

  /** Listens on a port, or throws. */
  interface Binder {
    void bind(int port) throws IOException;
  }

  private KeptPort() {}

  static int bind(Path stateFolder, Binder binder) throws IOException {
    Path file = stateFolder.resolve("port");
    int kept = read(file);
    if (kept > 0) {
      try {
        binder.bind(kept);
        return kept;
      } catch (BindException e) {
        Session.LOG.warn("The shuffle's port {} is taken, so finished maps may run again", kept);
      }
    }
    int port = bindAny(binder);
    Path next = Files.writeString(stateFolder.resolve("port.new"), PREFIX + port + "\n");
    Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
    return port;
  }

  private static int bindAny(Binder binder) throws IOException {
    for (int tries = 1; ; tries++) {
      int port = FIRST + ThreadLocalRandom.current().nextInt(CHOICES);
      try {
        binder.bind(port);
        return port;
      } catch (BindException e) {
        if (tries == TRIES) {
          throw e;
        }
      }
    }
  }

  /** Returns 0 if there is no file, or if a crash has spoilt it. */
  private static int read(Path file) throws IOException {
    if (!Files.exists(file)) {
      return 0;
    }
    String text;
    try (InputStream in = Files.newInputStream(file)) {
      text = new String(in.readNBytes(256), US_ASCII).strip();
    }
    if (text.matches("(?s)version=(?!1\\b)[0-9]+\\b.*")) {
      throw new IOException(file + " is from a newer Heddle; run that, or delete the file");
    }
    int port =
        text.matches(PREFIX + "[0-9]{1,5}") ? Integer.parseInt(text.substring(PREFIX.length())) : 0;
    return port <= 65_535 ? port : 0;
  }
}
