package dev.heddle.shuffle.hadoop;

import dev.heddle.shuffle.fetch.Fetch;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.mapred.JobID;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin.Context;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapred.TaskCompletionEvent;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Learns of finished maps from Hadoop's master, and tells it of output that cannot be had. */
final class MapWatcher {
  private static final Logger log = LoggerFactory.getLogger(HeddleShuffleConsumer.class);

  /** The master runs a map again only after several reports, so the output is tried anew. */
  private static final long REPORT_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(2);

  private static final int MOST_REPORTS = 30;
  private static final int MOST_FAILED_CALLS = 10;
  private static final int PAUSE_AFTER_FAILED_CALL_MILLIS = 5_000;

  private record Retry(MapAttempt attempt, long dueNanos) {}

  private final Context<?, ?> task;
  private final Fetch<MapAttempt> fetch;
  private final MergingSink<?, ?> sink;
  private final Map<Integer, MapAttempt> latest = new HashMap<>();
  private final Map<MapAttempt, Integer> reports = new HashMap<>();
  private final Queue<Retry> retries = new ArrayDeque<>();
  private int eventsSeen;
  private int failedCalls;

  MapWatcher(Context<?, ?> task, Fetch<MapAttempt> fetch, MergingSink<?, ?> sink) {
    this.task = task;
    this.fetch = fetch;
    this.sink = sink;
  }

  void runUntilFetched() throws IOException, InterruptedException {
    int maps = task.getJobConf().getNumMapTasks();
    int reducers = Math.max(1, task.getJobConf().getNumReduceTasks());
    // A few reducers may ask often and for much. Thousands would swamp the master.
    int pauseMillis = Math.max(100, Math.min(1_000, reducers));
    int eventsPerCall = Math.max(100, Math.min(10_000, 1_000_000 / reducers));
    do {
      sink.requireHealthy();
      readEvents(eventsPerCall);
      reportLosses();
      int copied = maps - fetch.missing();
      task.getCopyPhase().set(maps == 0 ? 1 : (float) copied / maps);
      task.getStatus().setStateString(copied + " / " + maps + " copied.");
      task.getReporter().progress();
    } while (!fetch.await(failedCalls > 0 ? PAUSE_AFTER_FAILED_CALL_MILLIS : pauseMillis));
    log.info("Heddle's shuffle has fetched the output of {} maps", maps);
  }

  private void readEvents(int most) throws IOException {
    TaskAttemptID self = TaskAttemptID.downgrade(task.getReduceId());
    TaskCompletionEvent[] events;
    do {
      try {
        events =
            task.getUmbilical()
                .getMapCompletionEvents(JobID.downgrade(self.getJobID()), eventsSeen, most, self)
                .getMapTaskCompletionEvents();
      } catch (IOException e) {
        if (++failedCalls == MOST_FAILED_CALLS) {
          throw new IOException("the job's master does not say which maps have finished", e);
        }
        log.warn("Cannot ask the master for finished maps: {}", e.toString());
        return;
      }
      failedCalls = 0;
      eventsSeen += events.length;
      for (TaskCompletionEvent event : events) {
        apply(event);
      }
    } while (events.length == most);
  }

  private void apply(TaskCompletionEvent event) throws IOException {
    TaskAttemptID id = event.getTaskAttemptId();
    int map = id.getTaskID().getId();
    switch (event.getTaskStatus()) {
      case SUCCEEDED -> {
        // Not parsed as a URI, which would refuse a host with an underscore.
        String address = event.getTaskTrackerHttp().replaceAll("^[a-z]+://|/.*$", "");
        if (!address.matches(".+:[0-9]{1,5}")) {
          throw new IOException(id + " has the bad shuffle address " + address);
        }
        int colon = address.lastIndexOf(':');
        MapAttempt attempt =
            new MapAttempt(
                id, address.substring(0, colon), Integer.parseInt(address.substring(colon + 1)));
        latest.put(map, attempt);
        offer(attempt);
      }
      case TIPFAILED -> fetch.skip(map);
      default -> {
        latest.computeIfPresent(map, (same, attempt) -> attempt.id().equals(id) ? null : attempt);
        fetch.withdraw(map, id.toString());
      }
    }
  }

  private void reportLosses() throws IOException {
    for (MergingSink.Loss loss; (loss = sink.losses.poll()) != null; ) {
      log.warn("Reporting to the master: {}", loss.cause());
      if (reports.merge(loss.attempt(), 1, Integer::sum) > MOST_REPORTS) {
        throw new IOException(loss.cause());
      }
      task.getStatus().addFetchFailedMap(loss.attempt().id());
      retries.add(new Retry(loss.attempt(), System.nanoTime() + REPORT_INTERVAL_NANOS));
    }
    while (!retries.isEmpty() && retries.element().dueNanos() - System.nanoTime() <= 0) {
      MapAttempt attempt = retries.remove().attempt();
      if (attempt.equals(latest.get(attempt.map()))) {
        offer(attempt);
      }
    }
  }

  private void offer(MapAttempt attempt) {
    fetch.offer(attempt.map(), attempt.id().toString(), attempt.host(), attempt.port(), attempt);
  }
}
