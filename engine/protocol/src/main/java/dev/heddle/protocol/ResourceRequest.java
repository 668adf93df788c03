package dev.heddle.protocol;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How many containers of one size are wanted on a host, on a rack or {@link #ANY}where. Requests
 * with one priority and request id form a single ask: its {@code *} count is the total, and the
 * others only say where. A request replaces the last one with its priority, id and name.
 */
public final class ResourceRequest {
  public static final String ANY = "*";

  private final int priority;
  private final long requestId;
  private final String resourceName;
  private final Resource capability;
  private final int count;
  private final boolean relaxLocality;
  private final String label;
  private final boolean gang;

  private ResourceRequest(
      int priority,
      long requestId,
      String resourceName,
      Resource capability,
      int count,
      boolean relaxLocality,
      String label,
      boolean gang) {
    Checks.that(!resourceName.isBlank(), "a request's name must be a host, a rack or *");
    Checks.atMost("a request's host or rack", resourceName, 255);
    Checks.atMost("a request's node label", label, 255);
    Checks.notNegative("the number of containers", count);
    this.priority = priority;
    this.requestId = requestId;
    this.resourceName = resourceName;
    this.capability = Objects.requireNonNull(capability, "capability");
    this.count = count;
    this.relaxLocality = relaxLocality;
    this.label = label;
    this.gang = gang;
  }

  /** That many containers anywhere, at priority 0 and with request id 0. */
  public static ResourceRequest of(Resource capability, int count) {
    return new ResourceRequest(0, 0, ANY, capability, count, true, "", false);
  }

  public ResourceRequest withPriority(int priority) {
    return new ResourceRequest(
        priority, requestId, resourceName, capability, count, relaxLocality, label, gang);
  }

  public ResourceRequest withRequestId(long requestId) {
    return new ResourceRequest(
        priority, requestId, resourceName, capability, count, relaxLocality, label, gang);
  }

  public ResourceRequest withResourceName(String resourceName) {
    return new ResourceRequest(
        priority, requestId, resourceName, capability, count, relaxLocality, label, gang);
  }

  public ResourceRequest withCount(int count) {
    return new ResourceRequest(
        priority, requestId, resourceName, capability, count, relaxLocality, label, gang);
  }

  public ResourceRequest withRelaxLocality(boolean relaxLocality) {
    return new ResourceRequest(
        priority, requestId, resourceName, capability, count, relaxLocality, label, gang);
  }

  public ResourceRequest withLabel(String label) {
    return new ResourceRequest(
        priority, requestId, resourceName, capability, count, relaxLocality, label, gang);
  }

  public ResourceRequest withGang(boolean gang) {
    return new ResourceRequest(
        priority, requestId, resourceName, capability, count, relaxLocality, label, gang);
  }

  /** Within an application, the lower number is served first. */
  public int priority() {
    return priority;
  }

  /** The caller's own label, which comes back on each container granted. */
  public long requestId() {
    return requestId;
  }

  /** A host, a rack (which starts with a slash) or {@link #ANY}. */
  public String resourceName() {
    return resourceName;
  }

  public Resource capability() {
    return capability;
  }

  /** How many containers are still wanted; 0 cancels. */
  public int count() {
    return count;
  }

  /** False on a rack or {@code *} request forbids placing at that level. */
  public boolean relaxLocality() {
    return relaxLocality;
  }

  /** The label of the nodes that will do; empty for the application's own. */
  public String label() {
    return label;
  }

  /** Whether the containers are granted all at once or not at all. A gang names no host or rack. */
  public boolean isGang() {
    return gang;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ResourceRequest that
        && priority == that.priority
        && requestId == that.requestId
        && resourceName.equals(that.resourceName)
        && capability.equals(that.capability)
        && count == that.count
        && relaxLocality == that.relaxLocality
        && label.equals(that.label)
        && gang == that.gang;
  }

  @Override
  public int hashCode() {
    return Objects.hash(priority, requestId, resourceName, capability, count);
  }

  @Override
  public String toString() {
    return count
        + " x "
        + capability
        + " at "
        + resourceName
        + ", priority "
        + priority
        + ", request "
        + requestId;
  }
}
