package dev.heddle.resourcemanager;

import dev.heddle.config.Address;
import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.ApplicationReport;
import dev.heddle.protocol.ApplicationState;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.HeddleException.Kind;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.internal.AttemptReport;
import dev.heddle.protocol.internal.ContainerReport;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.collections.IntHashSet;
import org.jspecify.annotations.Nullable;

/** The cluster as readers see it. It is reached only through the {@link Feed}. */
final class ReadModel {
  /** For the completed containers of all applications: about a million. */
  static final long HISTORY_BYTES = Math.min(128 << 20, Runtime.getRuntime().maxMemory() / 8);

  /**
   * How many of the applications that ended last stay wholly on the heap, for their clients still
   * ask.
   */
  static final int RECENT = 100;

  final NodeRecords nodes;
  final ReportArchive archive;
  final EventLog events = new EventLog();

  private final LiveContainers live;
  private final Cluster cluster;
  private final Settings settings;
  private final long historyBudget;
  private final Int2ObjectHashMap<ApplicationRecord> applications = new Int2ObjectHashMap<>();

  /** The same, for lists. */
  private final Map<ApplicationId, ApplicationRecord> inOrder = new TreeMap<>();

  /** Oldest first, like the next. */
  private final Deque<ApplicationRecord> ended = new ArrayDeque<>();

  private final Deque<ApplicationRecord> unarchived = new ArrayDeque<>();
  private final Set<ApplicationRecord> endedWithHistory = new LinkedHashSet<>();

  /** The forgotten are still counted. */
  private final Map<ApplicationState, Long> byState = new EnumMap<>(ApplicationState.class);

  private long historyBytes;
  private long grants;

  /** What was read only to have it in the processor's cache. Unless it is kept, nothing is read. */
  @SuppressWarnings("UnusedVariable")
  private long prefetched;

  /** The address is where nodes must connect, or null if they are in this process. */
  ReadModel(Cluster cluster, Settings settings, @Nullable Address nodeAddress, long historyBudget) {
    this.cluster = cluster;
    this.settings = settings;
    this.historyBudget = historyBudget;
    this.archive = new ReportArchive(settings.completedApplications());
    this.nodes = new NodeRecords(cluster.types, nodeAddress, events);
    this.live = new LiveContainers(cluster.types.count());
  }

  // Events. Those of an application that has ended can outlast its record.

  void apply(Feed.Change change) {
    change.applyTo(this);
    nodes.announce();
    if (nodes.numbers.isCrowded()) {
      IntHashSet used = nodes.numbersInCluster();
      applications.values().forEach(record -> record.containers.forEachNodeNumber(used::add));
      nodes.numbers.keepOnly(used);
    }
  }

  void update(ApplicationReport report, AttemptReport attempt) {
    ApplicationRecord record = applications.get(report.id().id());
    boolean isNews = record == null || record.isNews(report);
    if (record == null) {
      if (report.state().isFinal()) {
        return;
      }
      record = add(report);
    }
    boolean ends = report.state().isFinal() && !record.state().isFinal();
    byState.merge(record.state(), -1L, Long::sum);
    byState.merge(report.state(), 1L, Long::sum);
    record.update(report, attempt);
    if (isNews) {
      events.add(record.outline());
    }
    if (ends) {
      retire(record);
    }
  }

  /** An application that ended in an earlier epoch. */
  void restore(ApplicationReport report, List<AttemptReport> attempts) {
    ApplicationRecord record = add(report);
    attempts.forEach(attempt -> record.update(report, attempt));
    retire(record);
  }

  void progress(int application, float progress) {
    Objects.requireNonNull(applications.get(application)).progress = progress;
  }

  /**
   * Reads what the events at these positions will change. A short loop lets the processor wait for
   * many cache misses at once, where applying them would meet one after another.
   */
  void prepare(FeedEvent event, long from, long to) {
    long sum = 0;
    for (long position = from; position < to; position++) {
      int kind = event.at(position).kind();
      sum += kind >= FeedEvent.GRANTED ? live.prepare(event.slot()) : 0;
      boolean touchesNode = kind >= FeedEvent.HEARTBEAT && kind != FeedEvent.STARTED;
      sum += touchesNode ? nodes.prepare(event.node()) : 0;
    }
    prefetched = sum;
  }

  void granted(FeedEvent event) {
    ApplicationRecord record = Objects.requireNonNull(applications.get(event.application()));
    grants++;
    live.at(event.slot()).grant(event);
    nodes.charge(live, 1);
    record.accrue(event.time());
    record.containers.add(event.slot());
    record.forgetReason();
    record.wakeWatchers();
  }

  void resized(FeedEvent event) {
    ApplicationRecord record = Objects.requireNonNull(applications.get(event.application()));
    record.accrue(event.time());
    nodes.charge(live.at(event.slot()), -1);
    record.containers.remove();
    live.resize(event);
    nodes.charge(live, 1);
    record.containers.add(event.slot());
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
      live.at(event.slot()).start();
      record.containers.changed(event.slot());
      record.wakeWatchers();
    }
  }

  void completed(FeedEvent event, String diagnostics) {
    nodes.charge(live.at(event.slot()), -1);
    nodes.relieved(event.node());
    live.free();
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
    return nodes.counts(new EnumMap<>(byState));
  }

  /** How many containers have been granted or taken over in this epoch. */
  long grants() {
    return grants;
  }

  /** A node's live containers, in no order. It looks at all the cluster's. */
  List<ContainerReport> containersOn(NodeId node) {
    List<ContainerReport> reports = new ArrayList<>();
    live.forEachOn(
        nodes.handleOf(node),
        slot -> {
          ApplicationRecord record = applications.get(live.at(slot).application());
          if (record != null) {
            reports.add(record.containers.reportLive(slot));
          }
        });
    return reports;
  }

  /** Every application's {@link ApplicationRecord#outline}, oldest first. */
  List<ApplicationReport> outlines() {
    List<ApplicationReport> outlines = new ArrayList<>(inOrder.size());
    inOrder.values().forEach(record -> outlines.add(record.outline()));
    return outlines;
  }

  /** Adds the present figures, and perhaps the diagnostics. Any since forgotten are left out. */
  List<ApplicationReport> fillIn(List<ApplicationReport> outlines, boolean withDiagnostics) {
    List<ApplicationReport> reports = new ArrayList<>(outlines.size());
    for (ApplicationReport outline : outlines) {
      ApplicationRecord record = applications.get(outline.id().id());
      if (record != null) {
        reports.add(withDiagnostics ? report(record) : record.brief(cluster.types));
      }
    }
    return reports;
  }

  /** Oldest first. */
  List<ApplicationReport> reports(Set<ApplicationState> states) {
    return fillIn(outlines().stream().filter(app -> states.contains(app.state())).toList(), true);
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

  private ApplicationRecord add(ApplicationReport report) {
    ApplicationRecord record =
        new ApplicationRecord(
            report, new ContainerRecords(report.id(), cluster, live, nodes), archive);
    applications.put(report.id().id(), record);
    inOrder.put(report.id(), record);
    byState.merge(report.state(), 1L, Long::sum);
    return record;
  }

  private void retire(ApplicationRecord record) {
    ended.add(record);
    unarchived.add(record);
    endedWithHistory.add(record);
    if (ended.size() > settings.completedApplications()) {
      ApplicationRecord oldest = ended.remove();
      applications.remove(oldest.id().id());
      inOrder.remove(oldest.id());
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
    if (containers <= 0) {
      return;
    }
    historyBytes -= record.containers.historyBytes();
    record.containers.forget(containers);
    historyBytes += record.containers.historyBytes();
  }
}
