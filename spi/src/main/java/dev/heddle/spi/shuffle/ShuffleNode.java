package dev.heddle.spi.shuffle;

/** A node on which the job runs, and so one whose service knows the job. */
public interface ShuffleNode {
  /** Unique in the cluster, which a host need not be. */
  String id();

  String host();

  /** What the node's service returned from its start, such as its port. */
  byte[] metadata();
}
