package dev.heddle.cli;

import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;

/** Writes what only its owner may read. */
final class SecretFiles {
  private SecretFiles() {}

  /** Replaces the file in one step, with mode 600. One that exists keeps its owner. */
  static void write(Path file, String text) {
    Path draft = null;
    try {
      boolean exists = Files.exists(file);
      Path target = exists ? file.toRealPath() : file.toAbsolutePath();
      if (exists && !Files.isRegularFile(target)) {
        throw new IOException("it is not a plain file");
      }
      draft = Files.createTempFile(target.getParent(), ".heddle", ".new");
      Files.writeString(draft, text, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
      if (exists && !Files.getOwner(target).equals(Files.getOwner(draft))) {
        Files.setOwner(draft, Files.getOwner(target));
      }
      Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      if (draft != null) {
        draft.toFile().delete();
      }
      throw Failure.of("cannot write " + file, e);
    }
  }

  /** The configured secret file, without which there is nothing to sign with. */
  static Path ofCluster(Config config) {
    return config
        .get(ClusterSettings.SECRET_FILE)
        .orElseThrow(
            () ->
                Failure.badInput(
                    "the cluster has no secret; name a folder with --conf in which "
                        + ClusterSettings.SECRET_FILE
                        + " is set"));
  }
}
