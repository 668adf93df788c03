package dev.heddle.protocol;

/** Where a container is in its life cycle. */
public enum ContainerState {
  /** Granted, and not yet started. */
  NEW,
  RUNNING,
  COMPLETE
}
