package dev.heddle.cli;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.heddle.client.internal.ClusterAccess;
import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.config.ContainerSettings;
import dev.heddle.config.FileSettings;
import dev.heddle.config.HealthSettings;
import dev.heddle.config.NodeSettings;
import dev.heddle.config.SchedulerSettings;
import dev.heddle.nodemanager.NodeManager;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.resourcemanager.ResourceManager;
import dev.heddle.runtime.StartException;
import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;

/** A ResourceManager and one node in this process, for one job. Its secret stays in memory. */
record OneOffCluster(Config config, ClusterAccess access) {
  private static final String PREFIX = "heddle-run-";
  private static final String ANY_PORT = "127.0.0.1:0";

  /** Returns once the node has joined. The teardown then leaves nothing of it behind. */
  static OneOffCluster start(Teardown teardown) throws InterruptedException {
    return start(teardown, Map.of());
  }

  /** Like the other, with a user's settings. Those that make it a one-off cluster beat them. */
  static OneOffCluster start(Teardown teardown, Map<String, String> given)
      throws InterruptedException {
    Path folder = teardown.open(OneOffCluster::createFolder, OneOffCluster::delete);
    sweep(folder);
    Config config = settings(folder, given);
    if (!given.isEmpty()) {
      config.check();
    }
    byte[] secret = new byte[32];
    new SecureRandom().nextBytes(secret);
    ClusterKeys keys = ClusterKeys.of(secret);
    ResourceManager manager =
        teardown.open(() -> ResourceManager.startInProcess(config, keys), ResourceManager::close);
    teardown
        .open(
            () -> NodeManager.startInProcess(config, keys, Clock.systemUTC(), manager.hub()),
            NodeManager::close)
        .awaitRegistered(Duration.ofSeconds(60));
    return new OneOffCluster(config, ClusterAccess.of(manager.httpAddress().toString(), keys));
  }

  /** Whether a setting that {@link #start} was given has had its effect. */
  boolean honours(String key, String value) {
    return !config.ignoredKeys().contains(key)
        && config.forPlugins().get(key).filter(value.strip()::equals).isPresent();
  }

  /** Tasks get just what they ask for, and only the machine limits that. */
  private static Config settings(Path folder, Map<String, String> given) {
    String unlimited = Integer.toString(Integer.MAX_VALUE);
    return Config.defaults()
        .with(given)
        .with(
            Map.of(
                ClusterSettings.TMP_DIR.key(),
                folder.toString(),
                ClusterSettings.RM_HTTP_ADDRESS.key(),
                ANY_PORT,
                ClusterSettings.RM_RELAY_ADDRESS.key(),
                ANY_PORT,
                NodeSettings.HTTP_ADDRESS.key(),
                ANY_PORT,
                ContainerSettings.RUN_AS_SUBMITTER.key(),
                "false",
                HealthSettings.DISK_CHECK.key(),
                "false",
                FileSettings.LOG_FILE_MB.key(),
                "0"))
        .with(
            Map.of(
                SchedulerSettings.MINIMUM_MB.key(),
                "1",
                SchedulerSettings.MINIMUM_VCORES.key(),
                "0",
                SchedulerSettings.MAXIMUM_MB.key(),
                unlimited,
                SchedulerSettings.MAXIMUM_VCORES.key(),
                unlimited));
  }

  private static Path createFolder() {
    try {
      return Files.createTempDirectory(PREFIX + ProcessHandle.current().pid() + "-")
          .toAbsolutePath();
    } catch (IOException e) {
      throw Failure.of("cannot make a folder in " + System.getProperty("java.io.tmpdir"), e);
    }
  }

  /** Removes the containers and folders of this user's earlier clusters that were killed. */
  private static void sweep(Path own) {
    try (DirectoryStream<Path> folders = Files.newDirectoryStream(own.getParent(), PREFIX + "*")) {
      for (Path folder : folders) {
        if (ownerIsDead(folder)
            && Files.isDirectory(folder, NOFOLLOW_LINKS)
            && Files.getOwner(folder, NOFOLLOW_LINKS).equals(Files.getOwner(own))) {
          NodeManager.cleanUp(settings(folder, Map.of()));
          delete(folder);
        }
      }
    } catch (IOException | StartException | Failure e) {
      // Another process is sweeping too, or uses the folder from another process namespace.
    }
  }

  private static boolean ownerIsDead(Path folder) {
    String[] parts = folder.getFileName().toString().substring(PREFIX.length()).split("-", -1);
    return parts.length == 2
        && parts[0].matches("[0-9]{1,9}")
        && parts[1].matches("[0-9]+")
        && ProcessHandle.of(Long.parseLong(parts[0])).isEmpty();
  }

  private static void delete(Path path) {
    try {
      if (Files.isDirectory(path, NOFOLLOW_LINKS)) {
        // A task may have locked a folder of its own.
        File folder = path.toFile();
        folder.setReadable(true);
        folder.setWritable(true);
        folder.setExecutable(true);
        try (DirectoryStream<Path> children = Files.newDirectoryStream(path)) {
          children.forEach(OneOffCluster::delete);
        }
      }
      Files.deleteIfExists(path);
    } catch (IOException e) {
      throw Failure.of("cannot remove " + path, e);
    }
  }
}
