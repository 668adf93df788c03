package dev.heddle.resourcemanager;

import dev.heddle.config.ClusterSettings;
import dev.heddle.config.Config;
import dev.heddle.core.Backlog;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.NodeState;
import dev.heddle.protocol.Resource;
import dev.heddle.runtime.metrics.Monitored;
import dev.heddle.runtime.metrics.Sampler;
import dev.heddle.runtime.metrics.Sheet;
import dev.heddle.runtime.metrics.Status;
import dev.heddle.transport.Hub;
import dev.heddle.transport.Rejection;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;

/** The active ResourceManager's status and metrics. */
final class ManagerMetrics implements Monitored {
  static final String NAME = "rm";

  /** A standby gives the same series, so that none comes or goes at a failover. */
  static final Set<Status> STATUSES =
      Set.of(Status.UP, Status.STANDBY, Status.RECOVERING, Status.NO_QUORUM, Status.STUCK);

  /** What only the scheduler's thread can say. */
  private record Demand(Steering.Queues queues, Backlog backlog) {}

  private final Cluster cluster;
  private final Meters meters;
  private final MeteredLedger ledger;
  private final Commands commands;
  private final Feed feed;
  private final Hub hub;
  private final Sampler<Demand> demand;
  private final long stuckNanos;
  private final int mostQueues;

  ManagerMetrics(
      Config config,
      Cluster cluster,
      SchedulerAgent agent,
      MeteredLedger ledger,
      Commands commands,
      Feed feed,
      Hub hub) {
    this.cluster = cluster;
    this.meters = agent.meters;
    this.ledger = ledger;
    this.commands = commands;
    this.feed = feed;
    this.hub = hub;
    demand = new Sampler<>(commands::offer, () -> new Demand(agent.queues(), agent.backlog()));
    stuckNanos = config.get(ClusterSettings.STUCK_AFTER).toNanos();
    mostQueues = config.get(ClusterSettings.METRICS_QUEUES);
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Set<Status> statuses() {
    return STATUSES;
  }

  @Override
  public Status status() {
    // First, because the scheduler does not go round without the lead.
    if (!ledger.isLeading()) {
      return Status.NO_QUORUM;
    }
    if (meters.nanosSinceCycle() > stuckNanos) {
      return Status.STUCK;
    }
    return meters.isRecovering() ? Status.RECOVERING : Status.UP;
  }

  @Override
  public CompletionStage<Consumer<Sheet>> measure() {
    return demand.sample().thenApply(sample -> sheet -> write(sheet, sample));
  }

  static void writeLeaderKnown(Sheet sheet, boolean known) {
    sheet.gauge("leader_known", "1 if it knows which ResourceManager is active.", known ? 1 : 0);
  }

  private void write(Sheet sheet, Optional<Demand> sample) {
    writeLeaderKnown(sheet, true);
    writeRates(sheet);
    writeTimes(sheet);
    writePressure(sheet);
    sheet.gauge("epoch", "How often a ResourceManager has taken the cluster over.", cluster.epoch);
    ClusterCounts counts = feed.read(ReadModel::counts);
    writeApplications(sheet, counts);
    writeNodes(sheet, counts);
    sample.ifPresent(present -> writeDemand(sheet, present));
  }

  private void writeRates(Sheet sheet) {
    sheet.counter("asks", "Asks that masters have made or changed.", meters.asks.get());
    sheet.counter("containers_granted", "Containers granted.", meters.granted.get());
    sheet.counter("containers_started", "Containers that nodes started.", meters.started.get());
    Sheet.Family ends = sheet.counters("containers_completed", "Containers ended.", "outcome");
    meters.completed.counts().forEach((outcome, count) -> ends.put(count, outcome));
    sheet.counter("heartbeats", "Heartbeats from nodes.", meters.heartbeats.get());
    sheet.counter(
        "nodes_suspected", "Times that a node missed two heartbeats.", meters.nodesSuspected.get());
    sheet.counter("nodes_expired", "Nodes given up for silence.", meters.nodesExpired.get());
  }

  private void writeTimes(Sheet sheet) {
    sheet.histogram(
        "ask_to_grant",
        "From reading an ask that fits to encoding its first grant. A sample.",
        meters.promptGrants);
    sheet.histogram(
        "ask_wait", "The same for asks that could not be granted at once.", meters.lateGrants);
    sheet.histogram("cycle", "The scheduler's duty cycles that did any work.", meters.cycles);
    sheet.histogram("ledger_commit", "From appending a fact to its commit.", ledger.commits);
  }

  private void writePressure(Sheet sheet) {
    sheet.gauge("ledger_uncommitted", "Facts that await their commit.", ledger.uncommitted());
    sheet.gauge("commands_waiting", "Calls that await the scheduler.", commands.waiting());
    Sheet.Family held =
        sheet.counters("back_pressure", "How often a bounded buffer was full.", "buffer");
    held.put(meters.linksFull.get(), "link");
    held.put(commands.refused(), "commands");
    held.put(feed.stalls.get(), "readers");
    sheet.counter("links_cut_off", "Peers dropped for not reading.", meters.linksCutOff.get());
    sheet.gauge(
        "relay_connections", "Nodes and masters on its own relay.", hub.relayLoad().connections());
    Sheet.Family rejected = sheet.counters("frames_rejected", "Input discarded.", "cause");
    for (Rejection cause : Rejection.values()) {
      rejected.put(hub.rejected(cause), cause);
    }
  }

  private static void writeApplications(Sheet sheet, ClusterCounts counts) {
    Sheet.Family live = sheet.gauges("applications", "Applications that have not ended.", "state");
    Sheet.Family ended = sheet.counters("applications_ended", "Applications ended.", "state");
    for (ApplicationState state : ApplicationState.values()) {
      if (state.isFinal()) {
        ended.put(counts.applications(state), state);
      } else if (state == ApplicationState.ACCEPTED || state == ApplicationState.RUNNING) {
        live.put(counts.applications(state), state);
      }
    }
  }

  private void writeNodes(Sheet sheet, ClusterCounts counts) {
    Sheet.Family nodes = sheet.gauges("nodes", "Nodes.", "state");
    for (NodeState state : NodeState.values()) {
      nodes.put(counts.nodes(state), state);
    }
    sheet.gauge("containers", "Containers that are granted or running.", counts.containers());
    amounts(sheet, "capacity", "What the nodes in service offer.", counts.total());
    amounts(sheet, "allocated", "What containers hold.", counts.allocated());
  }

  private void amounts(Sheet sheet, String name, String help, Resource amounts) {
    Sheet.Family family = sheet.gauges(name, help, "resource");
    cluster.types.names().forEach(type -> family.put(amounts.get(type), type));
  }

  private void writeDemand(Sheet sheet, Demand sample) {
    Backlog backlog = sample.backlog();
    sheet.gauge("containers_pending", "Containers asked for, not granted.", backlog.containers());
    sheet.gauge(
        "containers_reserved",
        "Pending containers for which a node is held.",
        backlog.reservedContainers());
    sheet.gauge(
        "policy_failed",
        "1 if the policy has thrown, and applications are served in order of submission.",
        sample.queues().failure().isEmpty() ? 0 : 1);
    QueueMetrics.write(sheet, sample.queues().statuses(), cluster.types.names(), mostQueues);
  }
}
