package dev.heddle.resourcemanager;

import static dev.heddle.resourcemanager.LiveContainers.NONE;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerState;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.internal.ContainerReport;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import java.util.function.LongPredicate;

/**
 * One application's containers: all that are live, every master's, and the latest others to have
 * completed. Each of the three is in the order of its changes, so that a client can follow them.
 *
 * <p>The order of the live ones is a list through their rows, and relinking a row is the dearest
 * part of an event. So a large application's list is dropped, until somebody first asks for it.
 */
final class ContainerRecords {
  private static final int CHANGE_BITS = 40;
  private static final int ALWAYS_LISTED = 16;

  /**
   * Some of the containers.
   *
   * @param forgotten how many of the application's are no longer remembered
   * @param cursor the number of the last change that the list covers
   */
  record Listing(List<ContainerReport> containers, long forgotten, long cursor) {}

  private record Changed(long change, ContainerReport report) {}

  private interface Choice {
    boolean takes(CompletedContainers ring, int index);
  }

  final long[] allocated;

  private final ApplicationId application;
  private final Cluster cluster;
  private final LiveContainers live;
  private final NodeRecords nodes;
  private final CompletedContainers completed;
  private final CompletedContainers masters;
  private int newest = NONE;
  private boolean listed = true;
  private boolean asked;
  private int liveCount;
  private long lastChange;
  private long forgotten;

  ContainerRecords(
      ApplicationId application, Cluster cluster, LiveContainers live, NodeRecords nodes) {
    this.application = application;
    this.cluster = cluster;
    this.live = live;
    this.nodes = nodes;
    allocated = new long[cluster.types.count()];
    completed = new CompletedContainers(allocated.length);
    masters = new CompletedContainers(allocated.length);
    // A follower's cursor from an earlier epoch is then behind every change.
    lastChange = (long) cluster.epoch << CHANGE_BITS;
  }

  static long key(int attempt, long serial) {
    return (long) attempt << Cluster.SERIAL_BITS | serial;
  }

  int liveCount() {
    return liveCount;
  }

  /** How many it has ever had, in this epoch. */
  long total() {
    return liveCount + forgotten + completed.count() + masters.count();
  }

  int historyCount() {
    return completed.count();
  }

  /** Roughly what the containers that can be forgotten take. */
  long historyBytes() {
    return completed.bytes();
  }

  long lastChange() {
    return lastChange;
  }

  // Events. The table of live containers stands at the one concerned.

  /** Gives a change of the application itself a number, so that a follower misses none. */
  void countChange() {
    lastChange++;
  }

  void add(int slot) {
    live.addAmountsTo(allocated, 0, 1);
    listed &= ++liveCount <= ALWAYS_LISTED || asked;
    link(slot);
  }

  void remove() {
    live.addAmountsTo(allocated, 0, -1);
    unlink();
    liveCount--;
  }

  void changed(int slot) {
    unlink();
    link(slot);
  }

  void completed(FeedEvent event, String diagnostics) {
    remove();
    (live.isMaster() ? masters : completed)
        .add(live, event, nodes.number(event.node()), ++lastChange, diagnostics);
  }

  /** Forgets up to this many of the containers that completed first. */
  void forget(int count) {
    forgotten += completed.forget(count);
  }

  // Questions.

  void forEachNodeNumber(IntConsumer action) {
    completed.forEachNodeNumber(action);
    masters.forEachNodeNumber(action);
  }

  /** In no order. */
  Listing ofAttempt(int attempt) {
    return new Listing(
        select(key -> attemptOf(key) == attempt, Integer.MAX_VALUE), forgotten, lastChange);
  }

  Optional<ContainerReport> find(ContainerId id) {
    if (!cluster.owns(id) || !id.applicationId().equals(application)) {
      return Optional.empty();
    }
    long wanted = key(id.attemptId().attempt(), cluster.serial(id));
    return select(key -> key == wanted, 1).stream().filter(it -> it.id().equals(id)).findAny();
  }

  /** The live ones and then the completed ones, the latest to have changed first. */
  List<ContainerReport> latest(int limit) {
    return select(key -> true, limit);
  }

  /** The masters' and then the latest others that ended with such a status. */
  List<ContainerReport> endedWith(IntPredicate status, int limit) {
    List<ContainerReport> reports = new ArrayList<>();
    addCompleted(reports, (ring, index) -> status.test(ring.exitStatus(index)), limit);
    return reports;
  }

  /** Those whose last change came after the cursor, oldest change first. */
  Listing changedAfter(long cursor, int limit) {
    // One more than the limit from each, to learn whether any are left out.
    List<Changed> found = new ArrayList<>();
    int first = NONE;
    for (int slot = newest();
        slot != NONE && live.at(slot).change() > cursor;
        slot = live.older()) {
      first = slot;
    }
    for (int slot = first; slot != NONE && found.size() <= limit; slot = live.newer()) {
      found.add(new Changed(live.at(slot).change(), reportLive(slot)));
    }
    for (CompletedContainers ring : List.of(masters, completed)) {
      int from = ring.firstAfter(cursor);
      for (int index = from; index < ring.count() && index - from <= limit; index++) {
        found.add(new Changed(ring.change(index), report(ring, index)));
      }
    }
    found.sort(Comparator.comparingLong(Changed::change));
    return new Listing(
        found.stream().limit(limit).map(Changed::report).toList(),
        forgotten,
        found.size() <= limit ? lastChange : found.get(limit).change - 1);
  }

  ContainerReport reportLive(int slot) {
    long[] amounts = new long[allocated.length];
    live.at(slot).copyAmountsTo(amounts, 0);
    return begin(live.key(), nodes.idOf(nodes.number(live.node())))
        .resource(cluster.types.resource(amounts))
        .priority(live.priority())
        .state(live.isStarted() ? ContainerState.RUNNING : ContainerState.NEW)
        .exitStatus(ExitStatus.INVALID)
        .startTime(live.startTime())
        .build();
  }

  private void link(int slot) {
    live.setChange(++lastChange);
    if (listed) {
      live.link(slot, newest);
      newest = slot;
    }
  }

  private void unlink() {
    if (listed) {
      newest = live.unlink(newest);
    }
  }

  /** The end of the list, which this makes if there is none. */
  private int newest() {
    if (!listed) {
      newest = NONE;
      for (int slot : live.slotsOf(application.id(), liveCount)) {
        live.at(slot).link(slot, newest);
        newest = slot;
      }
    }
    listed = true;
    asked = true;
    return newest;
  }

  private List<ContainerReport> select(LongPredicate keys, int limit) {
    List<ContainerReport> reports = new ArrayList<>();
    for (int slot = newest(); slot != NONE && reports.size() < limit; slot = live.older()) {
      if (keys.test(live.at(slot).key())) {
        reports.add(reportLive(slot));
      }
    }
    addCompleted(reports, (ring, index) -> keys.test(ring.key(index)), limit);
    return reports;
  }

  private void addCompleted(List<ContainerReport> reports, Choice choice, int limit) {
    for (CompletedContainers ring : List.of(masters, completed)) {
      for (int index = ring.count() - 1; index >= 0 && reports.size() < limit; index--) {
        if (choice.takes(ring, index)) {
          reports.add(report(ring, index));
        }
      }
    }
  }

  private ContainerReport report(CompletedContainers ring, int index) {
    return ring.report(
        index, begin(ring.key(index), nodes.idOf(ring.nodeNumber(index))), cluster.types);
  }

  private ContainerReport.Builder begin(long key, NodeId node) {
    AttemptId attempt = new AttemptId(application, attemptOf(key));
    long serial = key & ((1L << Cluster.SERIAL_BITS) - 1);
    return ContainerReport.builder(cluster.containerId(attempt, serial), node);
  }

  private static int attemptOf(long key) {
    return (int) (key >>> Cluster.SERIAL_BITS);
  }
}
