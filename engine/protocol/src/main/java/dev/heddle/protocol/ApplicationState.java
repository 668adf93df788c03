package dev.heddle.protocol;

/** Where an application is in its life cycle. */
public enum ApplicationState {
  NEW,
  NEW_SAVING,
  SUBMITTED,
  /** Queued, or its ApplicationMaster has yet to register. */
  ACCEPTED,
  RUNNING,
  /** Its ApplicationMaster unregistered; {@link FinalStatus} says with what outcome. */
  FINISHED,
  FAILED,
  KILLED;

  public boolean isFinal() {
    return this == FINISHED || this == FAILED || this == KILLED;
  }
}
