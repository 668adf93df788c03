package dev.heddle.resourcemanager;

import dev.heddle.runtime.Halt;
import dev.heddle.runtime.Router;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The web console and the event stream, and the one thread that samples and sends for them. */
final class WebConsole implements AutoCloseable {
  /** All that lies under it is the console's own, and may change in any release. */
  static final String ROOT = "/ui/";

  private final ScheduledThreadPoolExecutor thread =
      new ScheduledThreadPoolExecutor(
          1, Halt.threads("rm-console"), new ThreadPoolExecutor.DiscardPolicy());
  private final Sampler sampler;
  private final EventStream events;
  private final ConsoleRoutes data;
  private final LogRelay logs;

  WebConsole(
      Cluster cluster,
      Feed feed,
      ClusterService service,
      SchedulingService scheduling,
      RouteGuard guard,
      LogStore gathered) {
    sampler = new Sampler(feed, scheduling, thread);
    events = new EventStream(cluster, feed, service.permissions, sampler, thread);
    data = new ConsoleRoutes(cluster, feed, service, scheduling, guard, sampler, gathered);
    logs = new LogRelay(cluster, service, gathered);
    repeat(sampler::sample, Sampler.PERIOD_MILLIS);
    repeat(events::tick, EventStream.TICK_MILLIS);
  }

  Router addTo(Router router) {
    return ConsolePages.addTo(logs.addTo(data.addTo(events.addTo(router))));
  }

  @Override
  public void close() {
    thread.shutdownNow();
    logs.close();
  }

  private void repeat(Runnable task, long millis) {
    var unused =
        thread.scheduleWithFixedDelay(Halt.guarded(task), 0, millis, TimeUnit.MILLISECONDS);
  }
}
