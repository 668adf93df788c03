package dev.heddle.resourcemanager;

import dev.heddle.config.Address;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.internal.AttemptReport;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** The cluster as readers see it. It is reached only through the {@link Feed}. */
final class ReadModel {
  /** For the completed containers of all applications: about a million. */
  static final long HISTORY_BYTES = Math.min(128 << 20, Runtime.getRuntime().maxMemory() / 8);

  /** How many of the applications that ended last stay on the heap, for their clients still ask. */
  static final int RECENT = 100;

  final NodeRecords nodes;
  final ReportArchive archive;

  private final Cluster cluster;
  private final Settings settings;
  private final long historyBudget;
  private final Int2ObjectHashMap<ApplicationRecord> applications = new Int2ObjectHashMap<>();

  /** Oldest first, like the next. */
  private final Deque<ApplicationRecord> ended = new ArrayDeque<>();

  private final Deque<ApplicationRecord> unarchived = new ArrayDeque<>();
  private final Set<ApplicationRecord> endedWithHistory = new LinkedHashSet<>();
  private final Map<ApplicationState, Long> forgotten = new EnumMap<>(ApplicationState.class);
  private long historyBytes;

  /** The address is where nodes must connect, or null if they are in this process. */
  ReadModel(Cluster cluster, Settings settings, @Nullable Address nodeAddress, long historyBudget) {
    this.cluster = cluster;
    this.settings = settings;
    this.historyBudget = historyBudget;
    this.archive = new ReportArchive(settings.completedApplications());
    this.nodes = new NodeRecords(cluster.types, nodeAddress);
  }

  // Events. Those of an application that has ended can outlast its record.

  void update(ApplicationReport report, AttemptReport attempt) {
    ApplicationRecord record = applications.get(report.id().id());
    if (record == null) {
      if (report.state().isFinal()) {
        return;
      }
      record = new ApplicationRecord(report, cluster, archive);
      applications.put(report.id().id(), record);
    }
    boolean ends = report.state().isFinal() && !record.state().isFinal();
    record.update(report, attempt);
    if (ends) {
      retire(record);
    }
  }

  /** An application that ended in an earlier epoch. */
  void restore(ApplicationReport report, List<AttemptReport> attempts) {
    ApplicationRecord record = new ApplicationRecord(report, cluster, archive);
    attempts.forEach(attempt -> record.update(report, attempt));
    applications.put(report.id().id(), record);
    retire(record);
  }

  void progress(int application, float progress) {
    Objects.requireNonNull(applications.get(application)).progress = progress;
  }

  void granted(FeedEvent event) {
    ApplicationRecord record = Objects.requireNonNull(applications.get(event.application()));
    record.accrue(event.time());
    record.containers.granted(event, nodes.charge(event, 1));
    record.explain("", 0);
    record.wakeWatchers();
  }

  void resized(FeedEvent event) {
    ApplicationRecord record = Objects.requireNonNull(applications.get(event.application()));
    record.accrue(System.currentTimeMillis());
    nodes.grow(event.node(), record.containers.resized(event));
    record.wakeWatchers();
  }

  /**
   * The reason is shown until that time, in epoch milliseconds, or until the application moves on.
   */
  void explain(int application, String reason, long until) {
    ApplicationRecord record = applications.get(application);
    if (record != null) {
      record.explain(reason, until);
    }
  }

  void started(FeedEvent event) {
    ApplicationRecord record = applications.get(event.application());
    if (record != null) {
      record.containers.started(event);
      record.wakeWatchers();
    }
  }

  void completed(FeedEvent event, String diagnostics) {
    nodes.charge(event, -1);
    ApplicationRecord record = applications.get(event.application());
    if (record != null) {
      historyBytes -= record.containers.historyBytes();
      record.accrue(event.time());
      record.containers.completed(event, diagnostics);
      historyBytes += record.containers.historyBytes();
      trimHistory(record);
      record.wakeWatchers();
    }
  }

  // Questions.

  ApplicationRecord find(ApplicationId id) {
    ApplicationRecord record = cluster.issued(id) ? applications.get(id.id()) : null;
    if (record == null) {
      throw new HeddleException(
          Kind.NOT_FOUND, id + " is not found: it was never submitted here, or ended too long ago");
    }
    return record;
  }

  ApplicationReport report(ApplicationRecord record) {
    return record.report(nodes, cluster.types);
  }

  ClusterCounts counts() {
    Map<ApplicationState, Long> byState = new EnumMap<>(forgotten);
    applications.values().forEach(record -> byState.merge(record.state(), 1L, Long::sum));
    return nodes.counts(byState);
  }

  /** In no order. */
  List<ApplicationReport> reports(Set<ApplicationState> states) {
    List<ApplicationReport> reports = new ArrayList<>();
    for (ApplicationRecord record : applications.values()) {
      if (states.contains(record.state())) {
        reports.add(report(record));
      }
    }
    return reports;
  }

  /**
   * Over the budget, ended applications give way, oldest first. Then an application shrinks as it
   * completes containers, but only to its share, so that a busy one does not starve a new one.
   */
  private void trimHistory(ApplicationRecord grown) {
    forget(grown, grown.containers.historyCount() - settings.completedContainers());
    if (grown.state().isFinal()) {
      endedWithHistory.add(grown);
    }
    while (historyBytes > historyBudget && !endedWithHistory.isEmpty()) {
      forgetAll(endedWithHistory.iterator().next());
    }
    if (historyBytes > historyBudget) {
      long share = historyBudget / Math.max(1, applications.size() - ended.size());
      forget(grown, grown.containers.historyBytes() > share ? 2 : 0);
    }
  }

  private void retire(ApplicationRecord record) {
    ended.add(record);
    unarchived.add(record);
    endedWithHistory.add(record);
    if (ended.size() > settings.completedApplications()) {
      ApplicationRecord oldest = ended.remove();
      applications.remove(oldest.id().id());
      forgotten.merge(oldest.state(), 1L, Long::sum);
      historyBytes -= oldest.containers.historyBytes();
      endedWithHistory.remove(oldest);
      archive.remove(oldest.id());
      if (unarchived.size() > ended.size()) {
        unarchived.remove();
      }
    }
    // Two for one, so that a backlog from before the archive opened clears without a long pause.
    for (int i = 0; i < 2 && unarchived.size() > RECENT && archive.isOpen(); i++) {
      unarchived.remove().moveToArchive();
    }
  }

  private void forgetAll(ApplicationRecord record) {
    forget(record, Integer.MAX_VALUE);
    endedWithHistory.remove(record);
  }

  private void forget(ApplicationRecord record, int containers) {
    historyBytes -= record.containers.historyBytes();
    record.containers.forget(containers);
    historyBytes += record.containers.historyBytes();
  }
}
