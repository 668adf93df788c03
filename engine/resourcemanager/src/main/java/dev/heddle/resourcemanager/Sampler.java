package dev.heddle.resourcemanager;

import dev.heddle.core.Backlog;
import dev.heddle.protocol.internal.JsonObject;
import dev.heddle.runtime.Halt;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Takes the cluster's figures now and then, for the history and for all who watch. So the scheduler
 * is asked as seldom for a hundred watchers as for none.
 */
final class Sampler {
  static final long PERIOD_MILLIS = 2000;

  final UseHistory history = new UseHistory(PERIOD_MILLIS);

  private final Feed feed;
  private final SchedulingService scheduling;
  private final Executor thread;
  private volatile Backlog backlog = new Backlog(0, List.of(0L, 0L), 0, List.of(0L, 0L));
  private volatile JsonObject latest;
  private boolean asking;
  private long grants;
  private long takenAt = System.nanoTime();

  /** All but the questions run on that thread. */
  Sampler(Feed feed, SchedulingService scheduling, Executor thread) {
    this.feed = feed;
    this.scheduling = scheduling;
    this.thread = thread;
    latest = now();
  }

  /**
   * YARN's {@code clusterMetrics} at the last sample, with the time. A new object for each sample.
   */
  JsonObject latest() {
    return latest;
  }

  /** The same at this moment, except for what is pending or reserved. */
  JsonObject now() {
    return write(feed.read(ReadModel::counts));
  }

  void sample() {
    if (asking) {
      return;
    }
    asking = true;
    var unused =
        scheduling
            .backlog()
            .whenComplete((found, busy) -> thread.execute(Halt.guarded(() -> add(found))));
  }

  /** With null if the scheduler was too busy to be asked. */
  private void add(@Nullable Backlog found) {
    asking = false;
    if (found == null) {
      return;
    }
    backlog = found;
    ClusterCounts counts = feed.read(ReadModel::counts);
    long granted = feed.read(ReadModel::grants);
    long nanos = System.nanoTime();
    history.add(
        System.currentTimeMillis(),
        100.0 * counts.allocated().memoryMb() / Math.max(1, counts.total().memoryMb()),
        100.0 * counts.allocated().vcores() / Math.max(1, counts.total().vcores()),
        counts.containers(),
        found.containers(),
        (granted - grants) / Math.max(1, (nanos - takenAt) / 1e9));
    grants = granted;
    takenAt = nanos;
    latest = write(counts);
  }

  private JsonObject write(ClusterCounts counts) {
    return MetricsJson.write(counts, backlog).put("time", System.currentTimeMillis());
  }
}
