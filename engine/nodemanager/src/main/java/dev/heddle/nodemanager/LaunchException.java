package dev.heddle.nodemanager;

import dev.heddle.protocol.ExitStatus;

/** A container could not be launched. The message becomes its diagnostics. */
final class LaunchException extends Exception {
  private static final long serialVersionUID = 1;

  final int exitStatus;

  LaunchException(String message) {
    this(ExitStatus.INVALID, message);
  }

  LaunchException(int exitStatus, String message) {
    super(message);
    this.exitStatus = exitStatus;
  }
}
