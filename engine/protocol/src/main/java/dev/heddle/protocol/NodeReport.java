package dev.heddle.protocol;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A node as the ResourceManager sees it. */
public final class NodeReport {
  private final NodeId id;
  private final String rack;
  private final String label;
  private final NodeState state;
  private final Resource capacity;
  private final Resource used;
  private final int containers;
  private final String healthReport;
  private final long lastHeartbeat;

  private NodeReport(Builder builder) {
    id = builder.id;
    rack = builder.rack;
    label = builder.label;
    state = builder.state;
    capacity = builder.capacity;
    used = builder.used;
    containers = builder.containers;
    healthReport = builder.healthReport;
    lastHeartbeat = builder.lastHeartbeat;
  }

  public static Builder builder(NodeId id) {
    return new Builder(id);
  }

  public Builder toBuilder() {
    return new Builder(id)
        .rack(rack)
        .label(label)
        .state(state)
        .capacity(capacity)
        .used(used)
        .containers(containers)
        .healthReport(healthReport)
        .lastHeartbeat(lastHeartbeat);
  }

  public NodeId id() {
    return id;
  }

  public String rack() {
    return rack;
  }

  /** Empty if it has none. */
  public String label() {
    return label;
  }

  public NodeState state() {
    return state;
  }

  public Resource capacity() {
    return capacity;
  }

  /** The sum of the containers granted on it. */
  public Resource used() {
    return used;
  }

  public int containers() {
    return containers;
  }

  /** Why the node gets no new containers, or empty. */
  public String healthReport() {
    return healthReport;
  }

  /** When it was last heard, in epoch milliseconds. */
  public long lastHeartbeat() {
    return lastHeartbeat;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof NodeReport that
        && id.equals(that.id)
        && rack.equals(that.rack)
        && label.equals(that.label)
        && state == that.state
        && capacity.equals(that.capacity)
        && used.equals(that.used)
        && containers == that.containers
        && healthReport.equals(that.healthReport)
        && lastHeartbeat == that.lastHeartbeat;
  }

  @Override
  public int hashCode() {
    return Objects.hash(id, rack, state);
  }

  @Override
  public String toString() {
    return "NodeReport[" + id + ", " + state + "]";
  }

  /** Builds a {@link NodeReport}, whose accessors describe the fields. */
  public static final class Builder {
    private final NodeId id;
    private String rack = "/default-rack";
    private String label = "";
    private NodeState state = NodeState.NEW;
    private Resource capacity = Resource.NONE;
    private Resource used = Resource.NONE;
    private int containers;
    private String healthReport = "";
    private long lastHeartbeat;

    private Builder(NodeId id) {
      this.id = Objects.requireNonNull(id, "id");
    }

    public Builder rack(String rack) {
      this.rack = Objects.requireNonNull(rack, "rack");
      return this;
    }

    public Builder label(String label) {
      this.label = Objects.requireNonNull(label, "label");
      return this;
    }

    public Builder state(NodeState state) {
      this.state = Objects.requireNonNull(state, "state");
      return this;
    }

    public Builder capacity(Resource capacity) {
      this.capacity = Objects.requireNonNull(capacity, "capacity");
      return this;
    }

    public Builder used(Resource used) {
      this.used = Objects.requireNonNull(used, "used");
      return this;
    }

    public Builder containers(int containers) {
      this.containers = containers;
      return this;
    }

    public Builder healthReport(String healthReport) {
      this.healthReport = Objects.requireNonNull(healthReport, "healthReport");
      return this;
    }

    public Builder lastHeartbeat(long lastHeartbeat) {
      this.lastHeartbeat = lastHeartbeat;
      return this;
    }

    public NodeReport build() {
      return new NodeReport(this);
    }
  }
}
