package dev.heddle.nodemanager;

import dev.heddle.protocol.ContainerId;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The latest epoch that this node has registered in. Nothing of an earlier one may begin here. */
final class EpochFence {
  private static final Logger log = LoggerFactory.getLogger(EpochFence.class);
  private static final StoredFormat FORMAT = new StoredFormat("heddle-epoch", 1);

  private final Path file;
  private long clusterTimestamp = -1;
  private int epoch;

  EpochFence(Path file) {
    this.file = file;
    String line = String.join("", FORMAT.readLines(file));
    if (line.matches("[0-9]{1,18} [0-9]{1,9}")) {
      clusterTimestamp = Long.parseLong(line.substring(0, line.indexOf(' ')));
      epoch = Integer.parseInt(line.substring(line.indexOf(' ') + 1));
    }
  }

  /** Follows a ResourceManager, and returns null; or returns why it must not be followed. */
  @Nullable String follow(long timestamp, int offered) {
    if (timestamp == clusterTimestamp && offered < epoch) {
      return "its epoch %d is older than %d, which this node has seen. If its state was restored from a backup, remove %s and restart the node"
          .formatted(offered, epoch, file);
    }
    if (timestamp != clusterTimestamp || offered != epoch) {
      clusterTimestamp = timestamp;
      epoch = offered;
      save();
    }
    return null;
  }

  /** Whether the present ResourceManager may have given this container's room to another. */
  boolean bars(ContainerId id) {
    return id.applicationId().clusterTimestamp() == clusterTimestamp && id.epoch() < epoch;
  }

  private void save() {
    try {
      FORMAT.replace(file, List.of(clusterTimestamp + " " + epoch));
    } catch (IOException e) {
      log.warn("Cannot write {}, so a restart may forget the epoch: {}", file, FileTrees.reason(e));
    }
  }
}
