package dev.heddle.spi.policy;

/** A limit that can hold work back. Later releases may add more. */
public enum Limit {
  /** {@link Policy#ceiling}. */
  CEILING,
  /** {@link Policy#userLimit}. */
  USER,
  /** {@link Policy#masterCeiling}. */
  MASTERS,
  /** {@link Policy#userMasterCeiling}. */
  USER_MASTERS,
  /** {@link QueueSpec#maxRunningApplications}. */
  RUNNING_APPLICATIONS,
  /** {@link Policy#maxRunningApplications}. */
  USER_RUNNING_APPLICATIONS,
  /** {@link QueueSpec#maxApplications}. */
  APPLICATIONS,
  /** {@link QueueSpec#maxApplicationsPerUser}. */
  USER_APPLICATIONS,
  /** {@link QueueSpec#largestContainer}. */
  CONTAINER_SIZE
}
