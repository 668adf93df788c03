package dev.heddle.bench.scheduler;

import java.io.IOException;

/** A scheduler under test. */
public enum Contender {
  HEDDLE_CAPACITY("heddleCapacity", true, false),
  HEDDLE_FAIR("heddleFair", true, true),
  HADOOP_CAPACITY("hadoopCapacity", false, false),
  HADOOP_FAIR("hadoopFair", false, true);

  /** Hadoop 3.4 calls {@code Subject.getSubject}, which later JDKs refuse. */
  public static final int LAST_JDK_FOR_HADOOP = 22;

  /** What its figures' names start with. */
  final String prefix;

  final boolean heddle;
  private final boolean fair;

  Contender(String prefix, boolean heddle, boolean fair) {
    this.prefix = prefix;
    this.heddle = heddle;
    this.fair = fair;
  }

  Cluster start(Workload workload, boolean signed) throws IOException {
    Cluster cluster =
        heddle
            ? new HeddleCluster(workload, fair, signed)
            : new HadoopCluster(workload, fair, signed);
    cluster.fill();
    return cluster;
  }
}
