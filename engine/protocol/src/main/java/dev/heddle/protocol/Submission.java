package dev.heddle.protocol;

import java.util.Collections;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What the ResourceManager needs to run an application. */
public final class Submission {
  private final ApplicationId id;
  private final String name;
  private final String applicationType;
  private final String queue;
  private final String label;
  private final int priority;
  private final Resource masterResource;
  private final @Nullable LaunchContext masterLaunch;
  private final int maxAttempts;
  private final boolean unmanaged;
  private final String viewAcl;
  private final String modifyAcl;
  private final Set<String> tags;
  private final boolean keepContainers;
  private final long failureValidityMillis;
  private final long lifetimeSeconds;

  private Submission(Builder builder) {
    tags = builder.tags;
    keepContainers = builder.keepContainers;
    failureValidityMillis = builder.failureValidityMillis;
    lifetimeSeconds = builder.lifetimeSeconds;
    id = builder.id;
    name = builder.name;
    applicationType = builder.applicationType;
    queue = builder.queue;
    label = builder.label;
    priority = builder.priority;
    masterResource = builder.masterResource;
    masterLaunch = builder.masterLaunch;
    maxAttempts = builder.maxAttempts;
    unmanaged = builder.unmanaged;
    viewAcl = builder.viewAcl;
    modifyAcl = builder.modifyAcl;
  }

  public static Builder builder(ApplicationId id) {
    return new Builder(id);
  }

  public Builder toBuilder() {
    return new Builder(id)
        .name(name)
        .applicationType(applicationType)
        .queue(queue)
        .label(label)
        .priority(priority)
        .masterResource(masterResource)
        .masterLaunch(masterLaunch)
        .maxAttempts(maxAttempts)
        .unmanaged(unmanaged)
        .viewAcl(viewAcl)
        .modifyAcl(modifyAcl)
        .tags(tags)
        .keepContainers(keepContainers)
        .failureValidityMillis(failureValidityMillis)
        .lifetimeSeconds(lifetimeSeconds);
  }

  public ApplicationId id() {
    return id;
  }

  public String name() {
    return name;
  }

  /** A free-form label for the framework. */
  public String applicationType() {
    return applicationType;
  }

  /** Empty, as by default, leaves the choice to the cluster's placement rules. */
  public String queue() {
    return queue;
  }

  /** The node label of its master, and of requests that name none; empty for the queue's own. */
  public String label() {
    return label;
  }

  /** Between applications, the higher number is served first. */
  public int priority() {
    return priority;
  }

  /** The size of the ApplicationMaster's container. */
  public Resource masterResource() {
    return masterResource;
  }

  /** How to start the ApplicationMaster; null exactly when it is {@link #unmanaged}. */
  public @Nullable LaunchContext masterLaunch() {
    return masterLaunch;
  }

  /** How many ApplicationMasters may be tried; 0 for the cluster's setting. */
  public int maxAttempts() {
    return maxAttempts;
  }

  /** Whether the submitter runs the ApplicationMaster itself, outside the cluster. */
  public boolean unmanaged() {
    return unmanaged;
  }

  /** Who else may see it and its logs: users, a space, then groups, each with commas; or "*". */
  public String viewAcl() {
    return viewAcl;
  }

  /** Who else may also kill it, move it and change its priority, in the same form. */
  public String modifyAcl() {
    return modifyAcl;
  }

  /** Words by which listings can find it. */
  public Set<String> tags() {
    return tags;
  }

  /** Whether running containers pass to the next attempt. Only Hadoop's masters can take them. */
  public boolean keepContainers() {
    return keepContainers;
  }

  /** How long a failed attempt counts towards {@link #maxAttempts}; 0 for ever. */
  public long failureValidityMillis() {
    return failureValidityMillis;
  }

  /** How long after its submission it is killed; 0 for never. */
  public long lifetimeSeconds() {
    return lifetimeSeconds;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Submission that
        && id.equals(that.id)
        && name.equals(that.name)
        && applicationType.equals(that.applicationType)
        && queue.equals(that.queue)
        && label.equals(that.label)
        && priority == that.priority
        && masterResource.equals(that.masterResource)
        && Objects.equals(masterLaunch, that.masterLaunch)
        && maxAttempts == that.maxAttempts
        && unmanaged == that.unmanaged
        && viewAcl.equals(that.viewAcl)
        && modifyAcl.equals(that.modifyAcl)
        && tags.equals(that.tags)
        && keepContainers == that.keepContainers
        && failureValidityMillis == that.failureValidityMillis
        && lifetimeSeconds == that.lifetimeSeconds;
  }

  @Override
  public int hashCode() {
    return Objects.hash(id, name, applicationType);
  }

  @Override
  public String toString() {
    return "Submission[" + id + ", " + name + ", " + queue + "]";
  }

  /** Builds a {@link Submission}, whose accessors describe the fields. */
  public static final class Builder {
    private final ApplicationId id;
    private String name = "N/A";
    private String applicationType = "YARN";
    private String queue = "";
    private String label = "";
    private int priority;
    private Resource masterResource = Resource.NONE;
    private @Nullable LaunchContext masterLaunch;
    private int maxAttempts;
    private boolean unmanaged;
    private String viewAcl = "";
    private String modifyAcl = "";
    private Set<String> tags = Set.of();
    private boolean keepContainers;
    private long failureValidityMillis;
    private long lifetimeSeconds;

    private Builder(ApplicationId id) {
      this.id = Objects.requireNonNull(id, "id");
    }

    public Builder name(String name) {
      this.name = Objects.requireNonNull(name, "name");
      return this;
    }

    public Builder applicationType(String applicationType) {
      this.applicationType = Objects.requireNonNull(applicationType, "applicationType");
      return this;
    }

    public Builder queue(String queue) {
      this.queue = Objects.requireNonNull(queue, "queue");
      return this;
    }

    public Builder label(String label) {
      this.label = Objects.requireNonNull(label, "label");
      return this;
    }

    public Builder priority(int priority) {
      this.priority = priority;
      return this;
    }

    public Builder masterResource(Resource masterResource) {
      this.masterResource = Objects.requireNonNull(masterResource, "masterResource");
      return this;
    }

    public Builder masterLaunch(@Nullable LaunchContext masterLaunch) {
      this.masterLaunch = masterLaunch;
      return this;
    }

    public Builder maxAttempts(int maxAttempts) {
      this.maxAttempts = maxAttempts;
      return this;
    }

    public Builder unmanaged(boolean unmanaged) {
      this.unmanaged = unmanaged;
      return this;
    }

    public Builder viewAcl(String viewAcl) {
      this.viewAcl = Objects.requireNonNull(viewAcl, "viewAcl");
      return this;
    }

    public Builder modifyAcl(String modifyAcl) {
      this.modifyAcl = Objects.requireNonNull(modifyAcl, "modifyAcl");
      return this;
    }

    public Builder tags(Set<String> tags) {
      this.tags = Collections.unmodifiableSet(new TreeSet<>(tags));
      return this;
    }

    public Builder keepContainers(boolean keepContainers) {
      this.keepContainers = keepContainers;
      return this;
    }

    public Builder failureValidityMillis(long failureValidityMillis) {
      this.failureValidityMillis = failureValidityMillis;
      return this;
    }

    public Builder lifetimeSeconds(long lifetimeSeconds) {
      this.lifetimeSeconds = lifetimeSeconds;
      return this;
    }

    public Submission build() {
      Checks.atMost("the application's name", name, 1024);
      Checks.atMost("the application's type", applicationType, 1024);
      Checks.atMost("the queue's name", queue, 1024);
      Checks.atMost("the node label", label, 255);
      Checks.atMost("the list of who may view it", viewAcl, 8192);
      Checks.atMost("the list of who may modify it", modifyAcl, 8192);
      Checks.notNegative("the maximum number of attempts", maxAttempts);
      Checks.notNegative("the time for which a failure counts", failureValidityMillis);
      Checks.notNegative("the lifetime", lifetimeSeconds);
      Checks.that(tags.size() <= 100, "an application may have at most 100 tags");
      for (String tag : tags) {
        Checks.atMost("a tag", tag, 1024);
        Checks.that(!tag.isEmpty() && !tag.contains(","), "a tag may not be empty or hold a comma");
      }
      Checks.that(
          unmanaged || masterLaunch != null,
          "an application needs a launch context for its ApplicationMaster, unless that is unmanaged");
      Checks.that(
          !unmanaged || masterLaunch == null,
          "an unmanaged ApplicationMaster is started by its submitter and takes no launch context");
      return new Submission(this);
    }
  }
}
