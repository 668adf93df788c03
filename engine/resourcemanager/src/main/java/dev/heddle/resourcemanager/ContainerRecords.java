package dev.heddle.resourcemanager;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerState;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.internal.ContainerReport;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * One application's containers: all that are live, every master's, and the latest others to have
 * completed. They are linked in the order in which they last changed, so that a client can follow
 * them. A forgotten container's row is reused, so a long application allocates nothing.
 */
final class ContainerRecords {
  private static final int ROW_BYTES = 128;
  private static final int CHANGE_BITS = 40;
  private static final int FEW_SPARES = 64;

  /**
   * Some of the containers.
   *
   * @param forgotten how many of the application's are no longer remembered
   * @param cursor the number of the last change that the list covers
   */
  record Listing(List<ContainerReport> containers, long forgotten, long cursor) {}

  private static final class Row {
    final long[] amounts;
    int attempt;
    long sequence;
    NodeId node;
    int priority;
    ContainerState state = ContainerState.NEW;
    int exitStatus;
    String diagnostics = "";
    long startTime;
    long finishTime;
    long change;
    @Nullable Row older;
    @Nullable Row newer;

    Row(int types, NodeId node) {
      this.amounts = new long[types];
      this.node = node;
    }
  }

  final long[] allocated;

  private final ApplicationId application;
  private final Cluster cluster;
  private final Long2ObjectHashMap<Row> live = new Long2ObjectHashMap<>();

  /** Oldest first, and without the masters'. */
  private final Deque<Row> completed = new ArrayDeque<>();

  private final Deque<Row> spare = new ArrayDeque<>();
  private @Nullable Row newest;
  private long lastChange;
  private long historyBytes;
  private long forgotten;

  ContainerRecords(ApplicationId application, Cluster cluster) {
    this.application = application;
    this.cluster = cluster;
    this.allocated = new long[cluster.types.count()];
    // A follower's cursor from an earlier epoch is then behind every change.
    lastChange = (long) cluster.epoch << CHANGE_BITS;
  }

  int liveCount() {
    return live.size();
  }

  int historyCount() {
    return completed.size();
  }

  /** Roughly what the containers that can be forgotten take. */
  long historyBytes() {
    return historyBytes;
  }

  long lastChange() {
    return lastChange;
  }

  /** Gives a change of the application itself a number, so that a follower misses none. */
  void countChange() {
    lastChange++;
  }

  void granted(FeedEvent event, NodeId node) {
    Row row = spare.isEmpty() ? new Row(allocated.length, node) : spare.removeLast();
    Arrays.fill(row.amounts, 0);
    event.addAmountsTo(row.amounts, 1);
    event.addAmountsTo(allocated, 1);
    row.attempt = event.attempt();
    row.sequence = event.sequence();
    row.node = node;
    row.priority = event.priority();
    row.exitStatus = ExitStatus.INVALID;
    row.startTime = event.time();
    row.finishTime = 0;
    live.put(key(event), row);
    change(row, ContainerState.NEW);
  }

  void started(FeedEvent event) {
    change(Objects.requireNonNull(live.get(key(event))), ContainerState.RUNNING);
  }

  /** Returns by how much each resource has grown. */
  long[] resized(FeedEvent event) {
    Row row = Objects.requireNonNull(live.get(key(event)));
    long[] growth = Arrays.stream(row.amounts).map(amount -> -amount).toArray();
    event.addAmountsTo(growth, 1);
    for (int type = 0; type < growth.length; type++) {
      row.amounts[type] += growth[type];
      allocated[type] += growth[type];
    }
    change(row, row.state);
    return growth;
  }

  void completed(FeedEvent event, String diagnostics) {
    Row row = Objects.requireNonNull(live.remove(key(event)));
    event.addAmountsTo(allocated, -1);
    row.exitStatus = event.exitStatus();
    row.diagnostics = diagnostics;
    row.finishTime = event.time();
    change(row, ContainerState.COMPLETE);
    if (!event.isMaster()) {
      completed.add(row);
      historyBytes += ROW_BYTES + diagnostics.length();
    }
  }

  /** Forgets up to this many of the containers that completed first. */
  void forget(int count) {
    for (int i = 0; i < count && !completed.isEmpty(); i++) {
      Row row = completed.remove();
      unlink(row);
      historyBytes -= ROW_BYTES + row.diagnostics.length();
      row.diagnostics = "";
      forgotten++;
      if (spare.size() < live.size() + FEW_SPARES) {
        spare.add(row);
      }
    }
  }

  /** In no order. */
  Listing ofAttempt(int attempt) {
    List<ContainerReport> reports = new ArrayList<>();
    for (Row row = newest; row != null; row = row.older) {
      if (row.attempt == attempt) {
        reports.add(report(row));
      }
    }
    return new Listing(reports, forgotten, lastChange);
  }

  /** Those whose last change came after the cursor, oldest change first. */
  Listing changedAfter(long cursor, int limit) {
    Row first = null;
    for (Row row = newest; row != null && row.change > cursor; row = row.older) {
      first = row;
    }
    List<ContainerReport> reports = new ArrayList<>();
    Row row = first;
    for (; row != null && reports.size() < limit; row = row.newer) {
      reports.add(report(row));
    }
    return new Listing(reports, forgotten, row == null ? lastChange : row.change - 1);
  }

  private void change(Row row, ContainerState state) {
    unlink(row);
    row.state = state;
    row.change = ++lastChange;
    row.older = newest;
    if (newest != null) {
      newest.newer = row;
    }
    newest = row;
  }

  private void unlink(Row row) {
    if (row.older != null) {
      row.older.newer = row.newer;
    }
    if (row.newer != null) {
      row.newer.older = row.older;
    }
    if (row == newest) {
      newest = row.older;
    }
    row.older = null;
    row.newer = null;
  }

  private ContainerReport report(Row row) {
    AttemptId attempt = new AttemptId(application, row.attempt);
    return ContainerReport.builder(cluster.containerId(attempt, row.sequence), row.node)
        .resource(cluster.types.resource(row.amounts))
        .priority(row.priority)
        .state(row.state)
        .exitStatus(row.exitStatus)
        .diagnostics(row.diagnostics)
        .startTime(row.startTime)
        .finishTime(row.finishTime)
        .build();
  }

  private static long key(FeedEvent event) {
    return (long) event.attempt() << Cluster.SERIAL_BITS | event.sequence();
  }
}
