package dev.heddle.resourcemanager;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.internal.AttemptReport;
import dev.heddle.protocol.internal.AttemptState;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What readers see of one application. */
final class ApplicationRecord {
  /** A client that waits for a change. The signal's dependents must run on another thread. */
  record Watch(Predicate<ApplicationRecord> isDue, CompletableFuture<Boolean> signal) {}

  final ContainerRecords containers;
  float progress;

  private final ReportArchive archive;
  private ApplicationState state;

  private ApplicationReport outline;

  // Each is null while the archive has it.
  private @Nullable String diagnostics;
  private @Nullable List<AttemptReport> attempts = List.of();

  private int attemptCount;

  /** Null while there are none, which spares each container a look at the list. */
  private @Nullable List<Watch> watches;

  private String reason = "";
  private long reasonUntil;

  // What its containers have held, times the milliseconds for which they did, up to a time.
  private double memoryMillis;
  private double vcoreMillis;
  private long accruedUntil;

  ApplicationRecord(ApplicationReport report, ContainerRecords containers, ReportArchive archive) {
    this.containers = containers;
    this.archive = archive;
    state = report.state();
    outline = report.toBuilder().diagnostics("").build();
    diagnostics = report.diagnostics();
  }

  ApplicationId id() {
    return outline.id();
  }

  ApplicationState state() {
    return state;
  }

  int attemptCount() {
    return attemptCount;
  }

  List<AttemptReport> attempts() {
    return attempts != null ? attempts : archive.attempts(id());
  }

  /** Without why it waits. */
  String diagnostics() {
    return diagnostics != null ? diagnostics : archive.diagnostics(id());
  }

  void moveToArchive() {
    if (attempts != null && diagnostics != null && archive.put(id(), diagnostics, attempts)) {
      attempts = null;
      diagnostics = diagnostics.isEmpty() ? "" : null;
    }
  }

  /** Whether the event stream should tell of it. */
  boolean isNews(ApplicationReport report) {
    return report.state() != state
        || !Objects.equals(report.currentAttempt(), outline.currentAttempt())
        || !report.queue().equals(outline.queue())
        || report.priority() != outline.priority();
  }

  void update(ApplicationReport report, AttemptReport attempt) {
    if (report.state() != state) {
      forgetReason();
    }
    state = report.state();
    List<AttemptReport> all = new ArrayList<>(attempts());
    containers.countChange();
    if (attempt.id().attempt() > all.size()) {
      all.add(attempt);
      progress = 0;
    } else {
      all.set(all.size() - 1, attempt);
    }
    outline = report.toBuilder().diagnostics("").build();
    diagnostics = report.diagnostics();
    attempts = List.copyOf(all);
    attemptCount = all.size();
    wakeWatchers();
  }

  void forgetReason() {
    reasonUntil = 0;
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

  void watch(Watch watch) {
    if (watches == null) {
      watches = new ArrayList<>();
    }
    watches.add(watch);
  }

  /** Returns whether any watch was dropped. */
  boolean dropWatches(Predicate<Watch> which) {
    boolean dropped = watches != null && watches.removeIf(which);
    if (watches != null && watches.isEmpty()) {
      watches = null;
    }
    return dropped;
  }

  void wakeWatchers() {
    if (watches != null) {
      dropWatches(watch -> watch.isDue.test(this) && watch.signal.complete(true));
    }
  }

  /**
   * Its report without diagnostics or what its containers hold. It is ready, and so costs nothing.
   */
  ApplicationReport outline() {
    return outline;
  }

  /** Its report without diagnostics. */
  ApplicationReport brief(ResourceTypes types) {
    return current(types).build();
  }

  ApplicationReport report(NodeRecords nodes, ResourceTypes types) {
    String wait = whyItWaits(nodes);
    String said = diagnostics();
    return current(types)
        .diagnostics(wait.isEmpty() ? said : said.isEmpty() ? wait : wait + "\n" + said)
        .build();
  }

  private ApplicationReport.Builder current(ResourceTypes types) {
    if (containers.liveCount() > 0) {
      accrue(System.currentTimeMillis());
    }
    return outline.toBuilder()
        .progress(state.isFinal() ? 1 : progress)
        .allocated(types.resource(containers.allocated))
        .runningContainers(containers.liveCount())
        .memorySeconds((long) (memoryMillis / 1000))
        .vcoreSeconds((long) (vcoreMillis / 1000));
  }

  String whyItWaits(NodeRecords nodes) {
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
