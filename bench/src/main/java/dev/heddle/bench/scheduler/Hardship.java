package dev.heddle.bench.scheduler;

import java.io.IOException;

/** The workloads that are hard for a scheduler like Heddle's. */
public enum Hardship {
  MILLION_ASKS("MillionAsks", SingleAsks::anywhere),
  MANY_SHAPES("ManyShapes", ManyShapes::new),
  STRICT_LOCALITY("StrictLocality", SingleAsks::strict),
  DEEP_QUEUES("DeepQueues", SteadyBacklog::underDeepQueues),
  PREEMPTION_STORM("PreemptionStorm", PreemptionStorm::new),
  RACK_LOSS("RackLoss", RackLoss::new),
  TINY_APPLICATIONS("TinyApplications", TinyApplications::new);

  private interface Maker {
    HardCluster make(int nodes, boolean fair) throws IOException;
  }

  /** What its figures' names end with. */
  final String suffix;

  @SuppressWarnings("ImmutableEnumChecker") // A constructor has no state.
  private final Maker maker;

  Hardship(String suffix, Maker maker) {
    this.suffix = suffix;
    this.maker = maker;
  }

  /** Everything else is in proportion to the nodes. */
  HardCluster start(int nodes, boolean fair) throws IOException {
    HardCluster cluster = maker.make(nodes, fair);
    cluster.fill();
    return cluster;
  }
}
