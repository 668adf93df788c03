package dev.heddle.spi.policy;

/** An amount of each of the cluster's resources: memory, vcores, then the configured ones. */
public interface Amounts {
  /** The index of memory, in MB. */
  int MEMORY = 0;

  /** The index of virtual cores. */
  int VCORES = 1;

  /** The number of resource types. */
  int size();

  long get(int resource);
}
