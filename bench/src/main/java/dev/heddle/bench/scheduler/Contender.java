package dev.heddle.bench.scheduler;

import java.io.IOException;

/** A scheduler under test. */
public enum Contender {
  HEDDLE,
  HADOOP_CAPACITY,
  HADOOP_FAIR;

  /** Hadoop 3.4 calls {@code Subject.getSubject}, which later JDKs refuse. */
  public static final int LAST_JDK_FOR_HADOOP = 22;

  Cluster start(Workload workload, boolean signed) throws IOException {
    Cluster cluster =
        this == HEDDLE
            ? new HeddleCluster(workload, signed)
            : new HadoopCluster(workload, this == HADOOP_FAIR, signed);
    cluster.fill();
    return cluster;
  }
}
