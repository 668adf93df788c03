package dev.heddle.runtime;

import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.internal.ClusterKeys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a daemon's keys in step with the secret file, so that they roll without a restart. */
final class KeyWatch implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(KeyWatch.class);
  private static final long INTERVAL_MILLIS = 500;

  private final ClusterKeys keys;
  private final Thread thread = Halt.threads("key-watch").newThread(this::run);

  KeyWatch(Config config, ClusterKeys keys) {
    this.keys = keys;
    config
        .get(ClusterSettings.SECRET_FILE)
        .ifPresent(
            file -> {
              warnIfOpen(file);
              thread.start();
            });
  }

  static void warnIfOpen(Path secret) {
    try {
      if (Files.getPosixFilePermissions(secret).contains(PosixFilePermission.OTHERS_READ)) {
        log.warn("Every user of this machine may read {}; give it mode 600", secret);
      }
    } catch (IOException e) {
      // Whoever reads it reports that.
    }
  }

  @Override
  public void close() {
    thread.interrupt();
  }

  private void run() {
    String state = state();
    String problem = "";
    try {
      while (true) {
        Thread.sleep(INTERVAL_MILLIS);
        try {
          keys.refresh();
          problem = "";
        } catch (HeddleException e) {
          if (!problem.equals(e.getMessage())) {
            problem = e.getMessage();
            log.warn("The keys stay as they are: {}", problem);
          }
        }
        String next = state();
        if (!next.equals(state)) {
          state = next;
          Audit.record(Map.of("action", "keys", "outcome", state));
        }
      }
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
  }

  private String state() {
    return "signing with " + keys.signingId() + ", accepting " + keys.ids();
  }
}
