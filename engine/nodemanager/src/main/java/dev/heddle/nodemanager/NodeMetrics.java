package dev.heddle.nodemanager;

import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.protocol.Resource;
import dev.heddle.runtime.metrics.Monitored;
import dev.heddle.runtime.metrics.Sampler;
import dev.heddle.runtime.metrics.Sheet;
import dev.heddle.runtime.metrics.Status;
import dev.heddle.transport.Rejection;
import dev.heddle.transport.Uplink;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;

/** The node's status and metrics. */
final class NodeMetrics implements Monitored {
  /** What only the agent's thread can say. */
  private record Load(int containers, long memoryMb, long vcores, int unsentReports) {}

  private final NodeAgent agent;
  private final NodeMeters meters;
  private final NodeWatch watch;
  private final Monitor monitor;
  private final Uplink uplink;
  private final Sampler<Load> load;
  private final long stuckNanos;

  NodeMetrics(
      Config config,
      NodeAgent agent,
      Mailbox mailbox,
      Containers containers,
      ResourceManagerLink link,
      NodeWatch watch,
      Monitor monitor,
      Uplink uplink) {
    this.agent = agent;
    this.meters = containers.meters;
    this.watch = watch;
    this.monitor = monitor;
    this.uplink = uplink;
    load = new Sampler<>(mailbox::post, () -> load(containers.running(), link));
    stuckNanos = config.get(ClusterSettings.STUCK_AFTER).toNanos();
  }

  @Override
  public String name() {
    return "nm";
  }

  @Override
  public Set<Status> statuses() {
    return Set.of(Status.UP, Status.UNREGISTERED, Status.UNHEALTHY, Status.STOPPING, Status.STUCK);
  }

  @Override
  public Status status() {
    if (agent.isClosing()) {
      return Status.STOPPING;
    }
    if (meters.nanosSinceCycle() > stuckNanos) {
      return Status.STUCK;
    }
    if (!agent.isRegistered() || !uplink.status().isConnected()) {
      return Status.UNREGISTERED;
    }
    return watch.status().healthy() ? Status.UP : Status.UNHEALTHY;
  }

  @Override
  public CompletionStage<Consumer<Sheet>> measure() {
    return load.sample().thenApply(sample -> sheet -> write(sheet, sample));
  }

  private static Load load(Collection<Launch> running, ResourceManagerLink link) {
    long memoryMb = 0;
    long vcores = 0;
    for (Launch launch : running) {
      memoryMb += launch.size().memoryMb();
      vcores += launch.size().vcores();
    }
    return new Load(running.size(), memoryMb, vcores, link.unsentReports());
  }

  private void write(Sheet sheet, Optional<Load> sample) {
    sheet.counter("containers_started", "Containers accepted.", meters.started.get());
    Sheet.Family ends = sheet.counters("containers_completed", "Containers ended.", "outcome");
    meters.completed.counts().forEach((outcome, count) -> ends.put(count, outcome));
    sheet.counter("registrations", "Times that it has joined.", meters.registrations.get());
    sheet.histogram("cycle", "The main thread's duty cycles that did any work.", meters.cycles);
    sheet.histogram(
        "localisation", "From accepting a container to having its files.", meters.preparations);
    Sheet.Family rejected = sheet.counters("frames_rejected", "Input discarded.", "cause");
    for (Rejection cause : Rejection.values()) {
      rejected.put(uplink.rejected(cause), cause);
    }

    Resource offered = watch.status().capacity();
    Sheet.Family capacity = sheet.gauges("capacity", "What the node offers.", "resource");
    capacity.put(offered.memoryMb(), Resource.MEMORY);
    capacity.put(offered.vcores(), Resource.VCORES);
    offered.extras().forEach((name, amount) -> capacity.put(amount, name));
    sheet.gauge("folders_failed", "Local and log folders out of use.", watch.failedFolders());
    Monitor.Use use = monitor.use();
    Sheet.Family used = sheet.gauges("used", "What containers really use.", "resource");
    used.put(use.memoryMb(), Resource.MEMORY);
    used.put(use.millicores() / 1000.0, Resource.VCORES);
    sample.ifPresent(present -> write(sheet, present));
  }

  private static void write(Sheet sheet, Load load) {
    sheet.gauge("containers", "Containers that run, or await their files.", load.containers());
    Sheet.Family allocated = sheet.gauges("allocated", "What they were granted.", "resource");
    allocated.put(load.memoryMb(), Resource.MEMORY);
    allocated.put(load.vcores(), Resource.VCORES);
    sheet.gauge(
        "reports_unsent", "Starts and ends that the link has not taken.", load.unsentReports());
  }
}
