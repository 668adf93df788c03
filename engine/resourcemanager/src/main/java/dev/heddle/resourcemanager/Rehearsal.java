package dev.heddle.resourcemanager;

import dev.heddle.config.Config;
import dev.heddle.config.FileSettings;
import dev.heddle.config.HaSettings;
import dev.heddle.protocol.internal.ClusterKeys;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts and stops an empty ResourceManager that nobody can find. A standby thus meets its faults
 * early, and has loaded its classes, and Hadoop's, which would otherwise be most of a failover.
 */
final class Rehearsal {
  private static final Logger log = LoggerFactory.getLogger(Rehearsal.class);

  private Rehearsal() {}

  static void run(Config config, ClusterKeys keys) {
    Map<String, String> apart = new HashMap<>();
    HaSettings.ADDRESSES.forEach(setting -> apart.put(setting.key(), "127.0.0.1:0"));
    // It is never made, since nobody stages anything. The real one would be swept.
    Path noFiles = config.get(HaSettings.STATE_DIR).resolve("rehearsal-" + UUID.randomUUID());
    apart.put(FileSettings.RM_FILES_DIR.key(), noFiles.toString());
    log.info("Rehearsing a take-over, on spare loopback ports");
    ResourceManager.start(config.with(apart), keys).close();
    log.info("The rehearsal is over");
  }
}
