package dev.heddle.simulator;

import java.util.Arrays;
import java.util.List;

/**
 * Keeps its own books on a replay, from the grants alone, and shares no code with the scheduler. A
 * broken rule is a fault in Heddle, and throws {@link IllegalStateException}.
 */
final class Audit {
  private static final long NOT_GRANTED = -1;

  private final List<Node> nodes;
  private final List<Request> requests;
  private final Size[] free;
  private final long[] waitMillis;
  private final double[] resourceMillis = new double[Size.RESOURCES];
  private Size granted = Size.ZERO;
  private Size held = Size.ZERO;
  private Size peak = Size.ZERO;
  private long lastEndMillis;

  /** Nodes and requests are known by their positions in these lists. */
  Audit(List<Node> nodes, List<Request> requests) {
    this.nodes = nodes;
    this.requests = requests;
    free = nodes.stream().map(Node::size).toArray(Size[]::new);
    waitMillis = new long[requests.size()];
    Arrays.fill(waitMillis, NOT_GRANTED);
  }

  void started(int requestIndex, int nodeIndex, long now) {
    Request request = requests.get(requestIndex);
    Node node = nodes.get(nodeIndex);
    require(waitMillis[requestIndex] == NOT_GRANTED, request, node, "was granted twice");
    require(now >= request.arrivalMillis(), request, node, "was granted before it was asked for");
    require(request.mayRunOn(node), request, node, "was given the wrong model of GPU");
    require(request.size().fitsIn(free[nodeIndex]), request, node, "overcommits the node");
    waitMillis[requestIndex] = now - request.arrivalMillis();
    free[nodeIndex] = free[nodeIndex].minus(request.size());
    granted = granted.plus(request.size());
    held = held.plus(request.size());
    peak = peak.max(held);
  }

  void ended(int requestIndex, int nodeIndex, long now) {
    Request request = requests.get(requestIndex);
    free[nodeIndex] = free[nodeIndex].plus(request.size());
    held = held.minus(request.size());
    long ran = now - request.arrivalMillis() - waitMillis[requestIndex];
    for (int resource = 0; resource < Size.RESOURCES; resource++) {
      resourceMillis[resource] += (double) request.size().get(resource) * (double) ran;
    }
    lastEndMillis = now;
  }

  private static void require(boolean holds, Request request, Node node, String fault) {
    if (!holds) {
      throw new IllegalStateException(request.name() + " on " + node.name() + " " + fault);
    }
  }

  /** The waits of the requests that were granted, shortest first. */
  long[] sortedWaitMillis() {
    return Arrays.stream(waitMillis).filter(wait -> wait != NOT_GRANTED).sorted().toArray();
  }

  /** The sum of all grants. */
  Size granted() {
    return granted;
  }

  /** The most of each resource that was held at once. */
  Size peak() {
    return peak;
  }

  /** A resource's use, summed over time. */
  double resourceMillis(int resource) {
    return resourceMillis[resource];
  }

  long lastEndMillis() {
    return lastEndMillis;
  }
}
