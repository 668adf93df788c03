package dev.heddle.resourcemanager;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.internal.AttemptReport;
import dev.heddle.protocol.internal.AttemptState;
import dev.heddle.resourcemanager.ReportArchive.Reports;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What readers see of one application. */
final class ApplicationRecord {
  /** A client that waits for a change. The signal's dependents must run on another thread. */
  record Watch(Predicate<ApplicationRecord> isDue, CompletableFuture<Boolean> signal) {}

  final ContainerRecords containers;
  final List<Watch> watches = new ArrayList<>();
  float progress;

  private final ApplicationId id;
  private final ReportArchive archive;
  private ApplicationState state;

  /** Null while the archive has them. */
  private @Nullable Reports reports;

  private String reason = "";
  private long reasonUntil;

  // What its containers have held, times the milliseconds for which they did, up to a time.
  private double memoryMillis;
  private double vcoreMillis;
  private long accruedUntil;

  ApplicationRecord(ApplicationReport base, Cluster cluster, ReportArchive archive) {
    this.id = base.id();
    this.state = base.state();
    this.archive = archive;
    this.reports = new Reports(base, List.of());
    this.containers = new ContainerRecords(base.id(), cluster);
  }

  ApplicationId id() {
    return id;
  }

  ApplicationState state() {
    return state;
  }

  int attemptCount() {
    return attempts().size();
  }

  List<AttemptReport> attempts() {
    return reports().attempts();
  }

  void moveToArchive() {
    if (reports != null && archive.put(reports)) {
      reports = null;
    }
  }

  private Reports reports() {
    return reports != null ? reports : archive.get(id);
  }

  void update(ApplicationReport report, AttemptReport attempt) {
    if (report.state() != state) {
      explain("", 0);
    }
    state = report.state();
    List<AttemptReport> attempts = new ArrayList<>(attempts());
    containers.countChange();
    if (attempt.id().attempt() > attempts.size()) {
      attempts.add(attempt);
      progress = 0;
    } else {
      attempts.set(attempts.size() - 1, attempt);
    }
    reports = new Reports(report, List.copyOf(attempts));
    wakeWatchers();
  }

  void explain(String why, long until) {
    reason = why;
    reasonUntil = until;
  }

  /** Call this before what its containers hold changes. */
  void accrue(long time) {
    long millis = Math.max(0, time - accruedUntil);
    memoryMillis += (double) millis * containers.allocated[0];
    vcoreMillis += (double) millis * containers.allocated[1];
    accruedUntil += millis;
  }

  void wakeWatchers() {
    if (!watches.isEmpty()) {
      watches.removeIf(watch -> watch.isDue.test(this) && watch.signal.complete(true));
    }
  }

  ApplicationReport report(NodeRecords nodes, ResourceTypes types) {
    accrue(System.currentTimeMillis());
    ApplicationReport base = reports().application();
    String wait = whyItWaits(nodes);
    boolean both = !wait.isEmpty() && !base.diagnostics().isEmpty();
    return base.toBuilder()
        .progress(state().isFinal() ? 1 : progress)
        .allocated(types.resource(containers.allocated))
        .runningContainers(containers.liveCount())
        .memorySeconds((long) (memoryMillis / 1000))
        .vcoreSeconds((long) (vcoreMillis / 1000))
        .diagnostics(wait + (both ? "\n" : "") + base.diagnostics())
        .build();
  }

  private String whyItWaits(NodeRecords nodes) {
    if (state().isFinal()) {
      return "";
    }
    String noNodes = nodes.whyNoContainers();
    if (!noNodes.isEmpty()) {
      return noNodes;
    }
    if (!reason.isEmpty() && System.currentTimeMillis() < reasonUntil) {
      return reason;
    }
    boolean queued = attempts().get(attemptCount() - 1).state() == AttemptState.SCHEDULED;
    return queued
        ? "Waiting for its ApplicationMaster's container; 'heddle app why' says why."
        : "";
  }
}
