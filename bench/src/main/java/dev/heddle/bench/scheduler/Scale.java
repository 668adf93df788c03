package dev.heddle.bench.scheduler;

/** The cluster's size. Each level of queues has ten times as many as the one above. */
public enum Scale {
  S(1_000, 1, 100),
  L(10_000, 2, 2_000),
  XL(50_000, 3, 10_000);

  final int nodes;
  final int queueDepth;
  final int applications;

  Scale(int nodes, int queueDepth, int applications) {
    this.nodes = nodes;
    this.queueDepth = queueDepth;
    this.applications = applications;
  }
}
