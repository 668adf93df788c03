package dev.heddle.protocol;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A share of one node, granted to an application attempt. */
public final class Container {
  private final ContainerId id;
  private final NodeId nodeId;
  private final Resource resource;
  private final int priority;
  private final long requestId;
  private final byte[] token;

  private Container(Builder builder) {
    id = builder.id;
    nodeId = builder.nodeId;
    resource = builder.resource;
    priority = builder.priority;
    requestId = builder.requestId;
    token = builder.token;
  }

  public static Builder builder(ContainerId id, NodeId nodeId, Resource resource) {
    return new Builder(id, nodeId, resource);
  }

  public Builder toBuilder() {
    return new Builder(id, nodeId, resource).priority(priority).requestId(requestId).token(token);
  }

  public ContainerId id() {
    return id;
  }

  /** The node, which is also its NodeManager's HTTP address. */
  public NodeId nodeId() {
    return nodeId;
  }

  /** What was granted, which may be more than was asked for. */
  public Resource resource() {
    return resource;
  }

  /** The priority of the request that this answers. */
  public int priority() {
    return priority;
  }

  /** The id of the request that this answers. */
  public long requestId() {
    return requestId;
  }

  /** Opaque proof of the grant, which the node checks before it starts the container. */
  public byte[] token() {
    return token.clone();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Container that
        && id.equals(that.id)
        && nodeId.equals(that.nodeId)
        && resource.equals(that.resource)
        && priority == that.priority
        && requestId == that.requestId
        && Arrays.equals(token, that.token);
  }

  @Override
  public int hashCode() {
    return Objects.hash(id, nodeId, resource);
  }

  @Override
  public String toString() {
    return "Container[" + id + ", " + nodeId + ", " + resource + "]";
  }

  /** Builds a {@link Container}, whose accessors describe the fields. */
  public static final class Builder {
    private final ContainerId id;
    private final NodeId nodeId;
    private final Resource resource;
    private int priority;
    private long requestId;
    private byte[] token = new byte[0];

    private Builder(ContainerId id, NodeId nodeId, Resource resource) {
      this.id = Objects.requireNonNull(id, "id");
      this.nodeId = Objects.requireNonNull(nodeId, "nodeId");
      this.resource = Objects.requireNonNull(resource, "resource");
    }

    public Builder priority(int priority) {
      this.priority = priority;
      return this;
    }

    public Builder requestId(long requestId) {
      this.requestId = requestId;
      return this;
    }

    public Builder token(byte[] token) {
      this.token = token.clone();
      return this;
    }

    public Container build() {
      return new Container(this);
    }
  }
}
