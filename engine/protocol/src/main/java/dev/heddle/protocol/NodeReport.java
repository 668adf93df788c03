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
  private final String policing;
  private final long memoryInUseMb;
  private final double coresInUse;
  private final long clockSkewMillis;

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
    policing = builder.policing;
    memoryInUseMb = builder.memoryInUseMb;
    coresInUse = builder.coresInUse;
    clockSkewMillis = builder.clockSkewMillis;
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
        .policing(policing)
        .memoryInUseMb(memoryInUseMb)
        .coresInUse(coresInUse)
        .clockSkewMillis(clockSkewMillis)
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

  /** What is wrong with the node, or empty. One that is running may have lost some of its disks. */
  public String healthReport() {
    return healthReport;
  }

  /** When it was last heard, in epoch milliseconds. */
  public long lastHeartbeat() {
    return lastHeartbeat;
  }

  /** As whom the node runs containers, and how it holds them to their size. */
  public String policing() {
    return policing;
  }

  /** The physical memory that its containers really use. */
  public long memoryInUseMb() {
    return memoryInUseMb;
  }

  /** How many processors its containers really keep busy. */
  public double coresInUse() {
    return coresInUse;
  }

  /** How far its clock is ahead of the ResourceManager's; negative if it is behind. */
  public long clockSkewMillis() {
    return clockSkewMillis;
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
        && policing.equals(that.policing)
        && memoryInUseMb == that.memoryInUseMb
        && coresInUse == that.coresInUse
        && clockSkewMillis == that.clockSkewMillis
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
    private String policing = "";
    private long memoryInUseMb;
    private double coresInUse;
    private long clockSkewMillis;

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

    public Builder policing(String policing) {
      this.policing = Objects.requireNonNull(policing, "policing");
      return this;
    }

    public Builder memoryInUseMb(long memoryInUseMb) {
      this.memoryInUseMb = memoryInUseMb;
      return this;
    }

    public Builder coresInUse(double coresInUse) {
      this.coresInUse = coresInUse;
      return this;
    }

    public Builder clockSkewMillis(long clockSkewMillis) {
      this.clockSkewMillis = clockSkewMillis;
      return this;
    }

    public NodeReport build() {
      return new NodeReport(this);
    }
  }
}
