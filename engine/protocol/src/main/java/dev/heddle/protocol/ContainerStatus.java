package dev.heddle.protocol;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Whether a container runs, and how it ended. */
public final class ContainerStatus {
  private final ContainerId containerId;
  private final ContainerState state;
  private final int exitStatus;
  private final String diagnostics;

  private ContainerStatus(Builder builder) {
    containerId = builder.containerId;
    state = builder.state;
    exitStatus = builder.exitStatus;
    diagnostics = builder.diagnostics;
  }

  public static Builder builder(ContainerId containerId, ContainerState state) {
    return new Builder(containerId, state);
  }

  public Builder toBuilder() {
    return new Builder(containerId, state).exitStatus(exitStatus).diagnostics(diagnostics);
  }

  public ContainerId containerId() {
    return containerId;
  }

  public ContainerState state() {
    return state;
  }

  /** The process's exit code, or one of {@link ExitStatus}. */
  public int exitStatus() {
    return exitStatus;
  }

  /** Why the container failed, or empty. */
  public String diagnostics() {
    return diagnostics;
  }

  /** The status of a container that has ended. */
  public static ContainerStatus completed(ContainerId id, int exitStatus, String diagnostics) {
    return builder(id, ContainerState.COMPLETE)
        .exitStatus(exitStatus)
        .diagnostics(diagnostics)
        .build();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ContainerStatus that
        && containerId.equals(that.containerId)
        && state == that.state
        && exitStatus == that.exitStatus
        && diagnostics.equals(that.diagnostics);
  }

  @Override
  public int hashCode() {
    return Objects.hash(containerId, state, exitStatus);
  }

  @Override
  public String toString() {
    return "ContainerStatus["
        + containerId
        + ", "
        + state
        + ", "
        + exitStatus
        + ", "
        + diagnostics
        + "]";
  }

  /** Builds a {@link ContainerStatus}, whose accessors describe the fields. */
  public static final class Builder {
    private final ContainerId containerId;
    private final ContainerState state;
    private int exitStatus = ExitStatus.INVALID;
    private String diagnostics = "";

    private Builder(ContainerId containerId, ContainerState state) {
      this.containerId = Objects.requireNonNull(containerId, "containerId");
      this.state = Objects.requireNonNull(state, "state");
    }

    public Builder exitStatus(int exitStatus) {
      this.exitStatus = exitStatus;
      return this;
    }

    public Builder diagnostics(String diagnostics) {
      this.diagnostics = Objects.requireNonNull(diagnostics, "diagnostics");
      return this;
    }

    public ContainerStatus build() {
      return new ContainerStatus(this);
    }
  }
}
