package dev.heddle.nodemanager;

import dev.heddle.config.Config;
import dev.heddle.config.ContainerSettings;
import dev.heddle.config.Printable;
import dev.heddle.protocol.internal.ClusterKeys;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Decides as whom containers run. Any thread may ask. */
final class Accounts {
  private static final long KEEP_NANOS = TimeUnit.MINUTES.toNanos(1);
  private static final int LOOKUP_SECONDS = 30;

  private record Programs(String getent, String setpriv) {}

  private record Found(Account account, long at) {}

  private final @Nullable Programs programs;
  private final boolean allowRoot;
  private final String description;
  private final Map<String, Found> found = new ConcurrentHashMap<>();

  Accounts(Config config, ClusterKeys keys) {
    String obstacle = "";
    if (!config.get(ContainerSettings.RUN_AS_SUBMITTER)) {
      obstacle = ContainerSettings.RUN_AS_SUBMITTER.key() + " is false";
    } else if (!SystemPrograms.RUN_BY_ROOT) {
      obstacle = "only root can change user";
    } else if (!keys.hasSecret()) {
      obstacle = "the cluster has no secret";
    }
    allowRoot = config.get(ContainerSettings.ALLOW_ROOT);
    if (obstacle.isEmpty()) {
      programs =
          new Programs(
              SystemPrograms.require("getent", "libc-bin"),
              SystemPrograms.require("setpriv", "util-linux"));
      description = "containers run as the users who submit them";
    } else {
      programs = null;
      description =
          "containers run as the NodeManager's own user, %s, since %s"
              .formatted(System.getProperty("user.name"), obstacle);
    }
  }

  boolean changeUser() {
    return programs != null;
  }

  String description() {
    return description;
  }

  /** The account for a submitter's containers, or null for the NodeManager's own. May block. */
  @Nullable Account of(String user) throws LaunchException {
    if (programs == null) {
      return null;
    }
    Found known = found.get(user);
    if (known == null || System.nanoTime() - known.at() > KEEP_NANOS) {
      known = new Found(lookUp(user, programs), System.nanoTime());
      found.put(user, known);
    }
    if (known.account().uid() == 0 && !allowRoot) {
      throw new LaunchException(
          "This node runs no container as root. Submit as another user, or set "
              + ContainerSettings.ALLOW_ROOT.key()
              + " to true.");
    }
    return known.account();
  }

  /** Asks {@code getent}, which knows a directory service's users as well as the local ones. */
  private static Account lookUp(String user, Programs programs) throws LaunchException {
    String[] fields;
    try {
      fields = passwordEntry(user, programs.getent()).split(":", -1);
    } catch (IOException e) {
      throw new LaunchException(
          "Cannot look up the user " + Printable.quote(user) + ": " + Diagnostics.describe(e));
    }
    // A number would find the account that has it as its uid.
    if (fields.length < 7 || !fields[0].equals(user)) {
      throw new LaunchException(
          "The user "
              + Printable.quote(user)
              + " has no account on this node. Create one, or set "
              + ContainerSettings.RUN_AS_SUBMITTER.key()
              + " to false.");
    }
    return new Account(
        Integer.parseUnsignedInt(fields[2]),
        Integer.parseUnsignedInt(fields[3]),
        fields[5],
        List.of(
            programs.setpriv(), "--reuid=" + fields[2], "--regid=" + fields[3], "--init-groups"));
  }

  private static String passwordEntry(String user, String getent) throws IOException {
    Process process =
        new ProcessBuilder(getent, "passwd", "--", user)
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    try (InputStream out = process.getInputStream()) {
      if (!process.waitFor(LOOKUP_SECONDS, TimeUnit.SECONDS)) {
        throw new IOException("getent gave no answer in " + LOOKUP_SECONDS + " s");
      }
      return new String(out.readAllBytes(), StandardCharsets.UTF_8);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("interrupted", e);
    } finally {
      process.destroyForcibly();
    }
  }
}
