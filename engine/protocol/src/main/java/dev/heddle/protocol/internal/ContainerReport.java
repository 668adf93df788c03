package dev.heddle.protocol.internal;

import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerState;
import dev.heddle.protocol.ExitStatus;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.Resource;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A container as the ResourceManager sees it. Times are epoch milliseconds, and 0 until reached.
 */
public final class ContainerReport {
  private final ContainerId id;
  private final NodeId nodeId;
  private final Resource resource;
  private final int priority;
  private final ContainerState state;
  private final int exitStatus;
  private final String diagnostics;
  private final long startTime;
  private final long finishTime;

  private ContainerReport(Builder builder) {
    id = builder.id;
    nodeId = builder.nodeId;
    resource = builder.resource;
    priority = builder.priority;
    state = builder.state;
    exitStatus = builder.exitStatus;
    diagnostics = builder.diagnostics;
    startTime = builder.startTime;
    finishTime = builder.finishTime;
  }

  public static Builder builder(ContainerId id, NodeId nodeId) {
    return new Builder(id, nodeId);
  }

  public Builder toBuilder() {
    return new Builder(id, nodeId)
        .resource(resource)
        .priority(priority)
        .state(state)
        .exitStatus(exitStatus)
        .diagnostics(diagnostics)
        .startTime(startTime)
        .finishTime(finishTime);
  }

  public ContainerId id() {
    return id;
  }

  public NodeId nodeId() {
    return nodeId;
  }

  public Resource resource() {
    return resource;
  }

  public int priority() {
    return priority;
  }

  public ContainerState state() {
    return state;
  }

  /** The process's exit code, or one of {@link ExitStatus}. */
  public int exitStatus() {
    return exitStatus;
  }

  public String diagnostics() {
    return diagnostics;
  }

  /** When it was granted. */
  public long startTime() {
    return startTime;
  }

  public long finishTime() {
    return finishTime;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ContainerReport that
        && id.equals(that.id)
        && nodeId.equals(that.nodeId)
        && resource.equals(that.resource)
        && priority == that.priority
        && state == that.state
        && exitStatus == that.exitStatus
        && diagnostics.equals(that.diagnostics)
        && startTime == that.startTime
        && finishTime == that.finishTime;
  }

  @Override
  public int hashCode() {
    return Objects.hash(id, nodeId, resource);
  }

  @Override
  public String toString() {
    return "ContainerReport["
        + id
        + ", "
        + nodeId
        + ", "
        + resource
        + ", "
        + state
        + ", "
        + exitStatus
        + ", "
        + diagnostics
        + "]";
  }

  /** Builds a {@link ContainerReport}, whose accessors describe the fields. */
  public static final class Builder {
    private final ContainerId id;
    private final NodeId nodeId;
    private Resource resource = Resource.NONE;
    private int priority;
    private ContainerState state = ContainerState.NEW;
    private int exitStatus = ExitStatus.INVALID;
    private String diagnostics = "";
    private long startTime;
    private long finishTime;

    private Builder(ContainerId id, NodeId nodeId) {
      this.id = Objects.requireNonNull(id, "id");
      this.nodeId = Objects.requireNonNull(nodeId, "nodeId");
    }

    public Builder resource(Resource resource) {
      this.resource = Objects.requireNonNull(resource, "resource");
      return this;
    }

    public Builder priority(int priority) {
      this.priority = priority;
      return this;
    }

    public Builder state(ContainerState state) {
      this.state = Objects.requireNonNull(state, "state");
      return this;
    }

    public Builder exitStatus(int exitStatus) {
      this.exitStatus = exitStatus;
      return this;
    }

    public Builder diagnostics(String diagnostics) {
      this.diagnostics = Objects.requireNonNull(diagnostics, "diagnostics");
      return this;
    }

    public Builder startTime(long startTime) {
      this.startTime = startTime;
      return this;
    }

    public Builder finishTime(long finishTime) {
      this.finishTime = finishTime;
      return this;
    }

    public ContainerReport build() {
      return new ContainerReport(this);
    }
  }
}
