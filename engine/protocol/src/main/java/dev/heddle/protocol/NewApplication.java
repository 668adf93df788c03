package dev.heddle.protocol;

import org.jspecify.annotations.Nullable;

/** An id to submit under, and the largest container that the cluster grants. */
public final class NewApplication {
  private final ApplicationId id;
  private final Resource maximumResource;

  private NewApplication(ApplicationId id, Resource maximumResource) {
    this.id = id;
    this.maximumResource = maximumResource;
  }

  public static NewApplication of(ApplicationId id, Resource maximumResource) {
    return new NewApplication(id, maximumResource);
  }

  public ApplicationId id() {
    return id;
  }

  public Resource maximumResource() {
    return maximumResource;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof NewApplication that
        && id.equals(that.id)
        && maximumResource.equals(that.maximumResource);
  }

  @Override
  public int hashCode() {
    return id.hashCode();
  }

  @Override
  public String toString() {
    return id + ", at most " + maximumResource;
  }
}
