package dev.heddle.protocol.internal;

import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.NodeId;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One try at running an ApplicationMaster. Times are epoch milliseconds, and 0 until reached. */
public final class AttemptReport {
  private final AttemptId id;
  private final AttemptState state;
  private final @Nullable ContainerId masterContainer;
  private final @Nullable NodeId masterNode;
  private final String diagnostics;
  private final long startTime;
  private final long finishTime;

  private AttemptReport(Builder builder) {
    id = builder.id;
    state = builder.state;
    masterContainer = builder.masterContainer;
    masterNode = builder.masterNode;
    diagnostics = builder.diagnostics;
    startTime = builder.startTime;
    finishTime = builder.finishTime;
  }

  public static Builder builder(AttemptId id) {
    return new Builder(id);
  }

  public Builder toBuilder() {
    return new Builder(id)
        .state(state)
        .masterContainer(masterContainer)
        .masterNode(masterNode)
        .diagnostics(diagnostics)
        .startTime(startTime)
        .finishTime(finishTime);
  }

  public AttemptId id() {
    return id;
  }

  public AttemptState state() {
    return state;
  }

  /** Null until it is allocated, and for an unmanaged ApplicationMaster. */
  public @Nullable ContainerId masterContainer() {
    return masterContainer;
  }

  /** Where {@link #masterContainer} is. */
  public @Nullable NodeId masterNode() {
    return masterNode;
  }

  public String diagnostics() {
    return diagnostics;
  }

  public long startTime() {
    return startTime;
  }

  public long finishTime() {
    return finishTime;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof AttemptReport that
        && id.equals(that.id)
        && state == that.state
        && Objects.equals(masterContainer, that.masterContainer)
        && Objects.equals(masterNode, that.masterNode)
        && diagnostics.equals(that.diagnostics)
        && startTime == that.startTime
        && finishTime == that.finishTime;
  }

  @Override
  public int hashCode() {
    return Objects.hash(id, state, masterContainer);
  }

  @Override
  public String toString() {
    return "AttemptReport[" + id + ", " + state + ", " + diagnostics + "]";
  }

  /** Builds an {@link AttemptReport}, whose accessors describe the fields. */
  public static final class Builder {
    private final AttemptId id;
    private AttemptState state = AttemptState.NEW;
    private @Nullable ContainerId masterContainer;
    private @Nullable NodeId masterNode;
    private String diagnostics = "";
    private long startTime;
    private long finishTime;

    private Builder(AttemptId id) {
      this.id = Objects.requireNonNull(id, "id");
    }

    public Builder state(AttemptState state) {
      this.state = Objects.requireNonNull(state, "state");
      return this;
    }

    public Builder masterContainer(@Nullable ContainerId masterContainer) {
      this.masterContainer = masterContainer;
      return this;
    }

    public Builder masterNode(@Nullable NodeId masterNode) {
      this.masterNode = masterNode;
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

    public AttemptReport build() {
      return new AttemptReport(this);
    }
  }
}
