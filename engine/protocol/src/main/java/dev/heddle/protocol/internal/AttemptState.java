package dev.heddle.protocol.internal;

/** Where an attempt is in its life cycle. */
public enum AttemptState {
  NEW,
  SUBMITTED,
  /** Waiting for its ApplicationMaster's container. */
  SCHEDULED,
  ALLOCATED,
  LAUNCHED,
  RUNNING,
  FINISHING,
  FINISHED,
  FAILED,
  KILLED;

  public boolean isFinal() {
    return this == FINISHED || this == FAILED || this == KILLED;
  }
}
