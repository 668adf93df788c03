package dev.heddle.client.run;

import dev.heddle.protocol.ExitStatus;

/** How one run of a task ended. */
public enum Ending {
  SUCCEEDED,
  FAILED,
  /** Through no fault of the task's: its node or its master went away, or it was preempted. */
  INTERRUPTED;

  public static Ending of(int exitStatus) {
    return switch (exitStatus) {
      case ExitStatus.SUCCESS -> SUCCEEDED;
      case ExitStatus.ABORTED,
          ExitStatus.DISKS_FAILED,
          ExitStatus.PREEMPTED,
          ExitStatus.KILLED_BY_RESOURCEMANAGER,
          ExitStatus.KILLED_AFTER_APP_COMPLETION ->
          INTERRUPTED;
      default -> FAILED;
    };
  }

  /** Words that follow "task 3". Of the diagnostics they keep the cause, and any remedy. */
  public static String describe(int exitStatus, String diagnostics) {
    String cause = diagnostics.lines().findFirst().orElse("");
    if (exitStatus == ExitStatus.KILLED_EXCEEDED_PMEM
        || exitStatus == ExitStatus.KILLED_EXCEEDED_VMEM) {
      return "failed with status " + exitStatus + ": " + diagnostics.strip();
    }
    if (exitStatus < 0) {
      return (of(exitStatus) == INTERRUPTED ? "was interrupted: " : "failed: ")
          + (cause.isEmpty() ? "status " + exitStatus : cause);
    }
    // A node adds to the status only if it could not run the command at all.
    boolean saysMore = !cause.isEmpty() && !cause.contains("exited with status " + exitStatus);
    return "exited with status " + exitStatus + (saysMore ? ": " + cause : "");
  }
}
