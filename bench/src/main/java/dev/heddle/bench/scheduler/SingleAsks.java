package dev.heddle.bench.scheduler;

import dev.heddle.core.ContainerView;
import dev.heddle.core.Scheduler;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;

/**
 * A full cluster in which each container has an ask of its own, and each grant brings a new ask.
 */
final class SingleAsks extends HardCluster {
  /** A million asks wait for 10,000 nodes. */
  private static final int WAITING = 500;

  /** Twice the capacity: 24 asks at each host, and nearly a thousand at each rack. */
  private static final int STRICT_WAITING = 240;

  private final boolean strict;
  private final int waiting;

  // By application.
  private final int[] toAsk;
  private final long[] lastRequestId;

  private SingleAsks(int nodes, boolean fair, boolean strict) throws IOException {
    super(Workload.hard(nodes), fair, PLAIN_TYPES, Map.of());
    this.strict = strict;
    waiting = strict ? STRICT_WAITING : WAITING;
    lastRequestId = new long[workload.applications];
    toAsk = new int[workload.applications];
    Arrays.fill(toAsk, waiting);
  }

  static SingleAsks anywhere(int nodes, boolean fair) throws IOException {
    return new SingleAsks(nodes, fair, false);
  }

  /** Every second ask takes only one host, and the others only one rack. */
  static SingleAsks strict(int nodes, boolean fair) throws IOException {
    return new SingleAsks(nodes, fair, true);
  }

  @Override
  void ask(int application) {
    for (; toAsk[application] > 0; toAsk[application]--) {
      long id = ++lastRequestId[application];
      long[] size = workload.size(application, (int) (id % Workload.ASKS));
      if (strict) {
        int node = nodeOf(application + 1, id);
        String place = id % 2 == 0 ? hosts[node] : racks[Workload.rackOf(node)];
        scheduler.request(application + 1, 0, id, place, size, 1, true);
      }
      scheduler.request(application + 1, 0, id, Scheduler.ANYWHERE, size, 1, !strict);
    }
  }

  @Override
  public boolean granted(long number, ContainerView container, boolean host, boolean rack) {
    toAsk[container.application() - 1]++;
    if (strict) {
      int named = nodeOf(container.application(), container.requestId());
      Audit.check(
          container.requestId() % 2 == 0
              ? container.node() == named
              : Workload.rackOf(container.node()) == Workload.rackOf(named),
          "a strict ask gets what it names");
    }
    return super.granted(number, container, host, rack);
  }

  @Override
  void checkHardship(double fill) {
    Audit.check(fill > 0.9, "the cluster is full, at " + fill);
    Audit.check(
        scheduler.backlog().containers() + Arrays.stream(toAsk).sum()
            == (long) waiting * workload.applications,
        "no ask is lost or doubled");
  }

  private int nodeOf(int application, long requestId) {
    long mixed = (requestId + ((long) application << 32)) * 0x9E3779B97F4A7C15L;
    mixed = (mixed ^ mixed >>> 29) * 0xBF58476D1CE4E5B9L;
    return (int) (((mixed >>> 32) * workload.nodes) >>> 32);
  }
}
