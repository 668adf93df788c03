package dev.heddle.nodemanager;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * What survives of a container when its NodeManager does not. The node writes the first three lines
 * before anything runs, and the {@link Supervisor} appends the others.
 *
 * <pre>
 * heddle-container 1
 * tag=what marks its processes
 * token=its token, in Base64
 * pid=the supervisor's, once it runs
 * exit=the command's status, once it has ended
 * </pre>
 *
 * @param pid 0 if the supervisor never ran
 */
record SupervisorRecord(String tag, int pid) {
  private static final StoredFormat FORMAT = new StoredFormat("heddle-container", 1);

  static void create(Path file, String tag, byte[] token) throws IOException {
    Files.writeString(
        file,
        FORMAT.header()
            + "\ntag="
            + tag
            + "\ntoken="
            + Base64.getEncoder().encodeToString(token)
            + "\n");
  }

  /** Returns null for a record that was cut short, since then nothing was started. */
  static @Nullable SupervisorRecord read(Path file) {
    String tag = null;
    int pid = 0;
    for (String line : FORMAT.readLines(file)) {
      if (line.matches("tag=\\S+")) {
        tag = line.substring("tag=".length());
      } else if (line.matches("pid=[0-9]{1,9}")) {
        pid = Integer.parseInt(line.substring("pid=".length()));
      }
    }
    return tag == null ? null : new SupervisorRecord(tag, pid);
  }
}
