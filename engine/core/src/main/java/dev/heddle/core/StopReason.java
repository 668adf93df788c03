package dev.heddle.core;

/** Why a node is ordered to stop a container, with the exit status that YARN gives that cause. */
public enum StopReason {
  RELEASED(-100, "Container released by application"),
  EXPIRED(-100, "Container expired since it was not started in time"),
  PREEMPTED(-102, "Container preempted by scheduler"),
  ATTEMPT_ENDED(-106, "Container stopped because its application attempt ended"),
  APPLICATION_ENDED(-107, "Container stopped because its application ended");

  private final int exitStatus;
  private final String diagnostics;

  StopReason(int exitStatus, String diagnostics) {
    this.exitStatus = exitStatus;
    this.diagnostics = diagnostics;
  }

  public int exitStatus() {
    return exitStatus;
  }

  public String diagnostics() {
    return diagnostics;
  }
}
