package dev.heddle.mapreduce.master;

import dev.heddle.mapreduce.job.JobException;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * The nodes that cannot start the job's workers or serve its maps' output. They are kept here, and
 * not on the ResourceManager's blacklist, because that names hosts, and a host may have many nodes.
 */
final class BadNodes {
  /** Trouble this long after the last is another incident. */
  private static final long PROBATION_NANOS = TimeUnit.MINUTES.toNanos(10);

  private final Set<String> ids = new HashSet<>();
  private String lastCause = "";
  private boolean pardoned;
  private long pardonedAt;

  boolean contains(String id) {
    return ids.contains(id);
  }

  /** Whether a worker's failure to start is part of an incident that is known already. */
  boolean explains(String id, long hiredAt) {
    return ids.contains(id) || (pardoned && hiredAt - pardonedAt < 0);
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
    if (pardoned && System.nanoTime() - pardonedAt < PROBATION_NANOS) {
      throw JobException.failure("no node is left that can run the job; the last: " + lastCause);
    }
    pardoned = true;
    pardonedAt = System.nanoTime();
    ids.clear();
  }
}
