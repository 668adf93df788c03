package dev.heddle.protocol;

/** An application's outcome. */
public enum FinalStatus {
  /** It has not ended. */
  UNDEFINED,
  SUCCEEDED,
  FAILED,
  KILLED
}
