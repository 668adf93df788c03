package dev.heddle.mapreduce.master;

import dev.heddle.mapreduce.job.JobException;
import java.util.HashSet;
import java.util.Set;

/**
 * The nodes that cannot start the job's workers or serve its maps' output. They are kept here, and
 * not on the ResourceManager's blacklist, because that names hosts, and a host may have many nodes.
 */
final class BadNodes {
  private final Set<String> ids = new HashSet<>();
  private String lastCause = "";
  private boolean pardoned;

  boolean contains(String id) {
    return ids.contains(id);
  }

  void add(String id, String cause, int clusterSize) {
    ids.add(id);
    lastCause = cause;
    if (ids.size() >= clusterSize) {
      noOtherIsLeft();
    }
  }

  /** They all get a second chance, since a NodeManager may only have been restarting; no third. */
  void noOtherIsLeft() {
    if (pardoned) {
      throw JobException.failure("no node is left that can run the job; the last: " + lastCause);
    }
    pardoned = true;
    ids.clear();
  }
}
