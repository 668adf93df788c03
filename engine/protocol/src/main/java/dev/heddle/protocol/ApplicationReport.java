package dev.heddle.protocol;

import java.util.Collections;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * An application as the ResourceManager sees it. Times are epoch milliseconds, and 0 until reached.
 */
public final class ApplicationReport {
  private final ApplicationId id;
  private final String user;
  private final String name;
  private final String applicationType;
  private final String queue;
  private final int priority;
  private final ApplicationState state;
  private final FinalStatus finalStatus;
  private final float progress;
  private final String diagnostics;
  private final String trackingUrl;
  private final String masterHost;
  private final int masterRpcPort;
  private final @Nullable AttemptId currentAttempt;
  private final boolean unmanaged;
  private final String viewAcl;
  private final String modifyAcl;
  private final long startTime;
  private final long launchTime;
  private final long finishTime;
  private final Resource allocated;
  private final int runningContainers;
  private final Set<String> tags;
  private final String label;
  private final long deadline;
  private final long memorySeconds;
  private final long vcoreSeconds;

  private ApplicationReport(Builder builder) {
    tags = builder.tags;
    label = builder.label;
    deadline = builder.deadline;
    memorySeconds = builder.memorySeconds;
    vcoreSeconds = builder.vcoreSeconds;
    id = builder.id;
    user = builder.user;
    name = builder.name;
    applicationType = builder.applicationType;
    queue = builder.queue;
    priority = builder.priority;
    state = builder.state;
    finalStatus = builder.finalStatus;
    progress = builder.progress;
    diagnostics = builder.diagnostics;
    trackingUrl = builder.trackingUrl;
    masterHost = builder.masterHost;
    masterRpcPort = builder.masterRpcPort;
    currentAttempt = builder.currentAttempt;
    unmanaged = builder.unmanaged;
    viewAcl = builder.viewAcl;
    modifyAcl = builder.modifyAcl;
    startTime = builder.startTime;
    launchTime = builder.launchTime;
    finishTime = builder.finishTime;
    allocated = builder.allocated;
    runningContainers = builder.runningContainers;
  }

  public static Builder builder(ApplicationId id) {
    return new Builder(id);
  }

  public Builder toBuilder() {
    return new Builder(id)
        .user(user)
        .name(name)
        .applicationType(applicationType)
        .queue(queue)
        .priority(priority)
        .state(state)
        .finalStatus(finalStatus)
        .progress(progress)
        .diagnostics(diagnostics)
        .trackingUrl(trackingUrl)
        .masterHost(masterHost)
        .masterRpcPort(masterRpcPort)
        .currentAttempt(currentAttempt)
        .unmanaged(unmanaged)
        .viewAcl(viewAcl)
        .modifyAcl(modifyAcl)
        .startTime(startTime)
        .launchTime(launchTime)
        .finishTime(finishTime)
        .allocated(allocated)
        .runningContainers(runningContainers)
        .tags(tags)
        .label(label)
        .deadline(deadline)
        .memorySeconds(memorySeconds)
        .vcoreSeconds(vcoreSeconds);
  }

  public ApplicationId id() {
    return id;
  }

  public String user() {
    return user;
  }

  public String name() {
    return name;
  }

  public String applicationType() {
    return applicationType;
  }

  public String queue() {
    return queue;
  }

  public int priority() {
    return priority;
  }

  public ApplicationState state() {
    return state;
  }

  public FinalStatus finalStatus() {
    return finalStatus;
  }

  /** From 0 to 1. */
  public float progress() {
    return progress;
  }

  /** Why the application waits or failed, or empty. */
  public String diagnostics() {
    return diagnostics;
  }

  public String trackingUrl() {
    return trackingUrl;
  }

  /** The host that the ApplicationMaster registered, or empty. */
  public String masterHost() {
    return masterHost;
  }

  /** The port that the ApplicationMaster registered, or -1. */
  public int masterRpcPort() {
    return masterRpcPort;
  }

  /** Null before the first attempt. */
  public @Nullable AttemptId currentAttempt() {
    return currentAttempt;
  }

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

  /** When it was submitted. */
  public long startTime() {
    return startTime;
  }

  /** When its first ApplicationMaster was launched. */
  public long launchTime() {
    return launchTime;
  }

  public long finishTime() {
    return finishTime;
  }

  /** The sum of the containers that it holds. */
  public Resource allocated() {
    return allocated;
  }

  public int runningContainers() {
    return runningContainers;
  }

  /** Those of its {@link Submission}. */
  public Set<String> tags() {
    return tags;
  }

  /** The node label that it was submitted with, or empty. */
  public String label() {
    return label;
  }

  /** When it is killed unless it has ended; 0 for never. */
  public long deadline() {
    return deadline;
  }

  /** Its containers' megabytes, times the seconds for which it has held them. */
  public long memorySeconds() {
    return memorySeconds;
  }

  /** The same for their vcores. */
  public long vcoreSeconds() {
    return vcoreSeconds;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ApplicationReport that
        && id.equals(that.id)
        && user.equals(that.user)
        && name.equals(that.name)
        && applicationType.equals(that.applicationType)
        && queue.equals(that.queue)
        && priority == that.priority
        && state == that.state
        && finalStatus == that.finalStatus
        && Float.compare(progress, that.progress) == 0
        && diagnostics.equals(that.diagnostics)
        && trackingUrl.equals(that.trackingUrl)
        && masterHost.equals(that.masterHost)
        && masterRpcPort == that.masterRpcPort
        && Objects.equals(currentAttempt, that.currentAttempt)
        && unmanaged == that.unmanaged
        && viewAcl.equals(that.viewAcl)
        && modifyAcl.equals(that.modifyAcl)
        && startTime == that.startTime
        && launchTime == that.launchTime
        && finishTime == that.finishTime
        && allocated.equals(that.allocated)
        && runningContainers == that.runningContainers
        && tags.equals(that.tags)
        && label.equals(that.label)
        && deadline == that.deadline
        && memorySeconds == that.memorySeconds
        && vcoreSeconds == that.vcoreSeconds;
  }

  @Override
  public int hashCode() {
    return Objects.hash(id, user, name);
  }

  @Override
  public String toString() {
    return "ApplicationReport["
        + id
        + ", "
        + name
        + ", "
        + queue
        + ", "
        + state
        + ", "
        + finalStatus
        + ", "
        + diagnostics
        + "]";
  }

  /** Builds an {@link ApplicationReport}, whose accessors describe the fields. */
  public static final class Builder {
    private final ApplicationId id;
    private String user = "";
    private String name = "";
    private String applicationType = "YARN";
    private String queue = "";
    private int priority;
    private ApplicationState state = ApplicationState.NEW;
    private FinalStatus finalStatus = FinalStatus.UNDEFINED;
    private float progress;
    private String diagnostics = "";
    private String trackingUrl = "";
    private String masterHost = "";
    private int masterRpcPort = -1;
    private @Nullable AttemptId currentAttempt;
    private boolean unmanaged;
    private String viewAcl = "";
    private String modifyAcl = "";
    private long startTime;
    private long launchTime;
    private long finishTime;
    private Resource allocated = Resource.NONE;
    private int runningContainers;
    private Set<String> tags = Set.of();
    private String label = "";
    private long deadline;
    private long memorySeconds;
    private long vcoreSeconds;

    private Builder(ApplicationId id) {
      this.id = Objects.requireNonNull(id, "id");
    }

    public Builder user(String user) {
      this.user = Objects.requireNonNull(user, "user");
      return this;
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

    public Builder priority(int priority) {
      this.priority = priority;
      return this;
    }

    public Builder state(ApplicationState state) {
      this.state = Objects.requireNonNull(state, "state");
      return this;
    }

    public Builder finalStatus(FinalStatus finalStatus) {
      this.finalStatus = Objects.requireNonNull(finalStatus, "finalStatus");
      return this;
    }

    public Builder progress(float progress) {
      this.progress = progress;
      return this;
    }

    public Builder diagnostics(String diagnostics) {
      this.diagnostics = Objects.requireNonNull(diagnostics, "diagnostics");
      return this;
    }

    public Builder trackingUrl(String trackingUrl) {
      this.trackingUrl = Objects.requireNonNull(trackingUrl, "trackingUrl");
      return this;
    }

    public Builder masterHost(String masterHost) {
      this.masterHost = Objects.requireNonNull(masterHost, "masterHost");
      return this;
    }

    public Builder masterRpcPort(int masterRpcPort) {
      this.masterRpcPort = masterRpcPort;
      return this;
    }

    public Builder currentAttempt(@Nullable AttemptId currentAttempt) {
      this.currentAttempt = currentAttempt;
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

    public Builder startTime(long startTime) {
      this.startTime = startTime;
      return this;
    }

    public Builder launchTime(long launchTime) {
      this.launchTime = launchTime;
      return this;
    }

    public Builder finishTime(long finishTime) {
      this.finishTime = finishTime;
      return this;
    }

    public Builder allocated(Resource allocated) {
      this.allocated = Objects.requireNonNull(allocated, "allocated");
      return this;
    }

    public Builder runningContainers(int runningContainers) {
      this.runningContainers = runningContainers;
      return this;
    }

    public Builder tags(Set<String> tags) {
      this.tags = Collections.unmodifiableSet(new TreeSet<>(tags));
      return this;
    }

    public Builder label(String label) {
      this.label = Objects.requireNonNull(label, "label");
      return this;
    }

    public Builder deadline(long deadline) {
      this.deadline = deadline;
      return this;
    }

    public Builder memorySeconds(long memorySeconds) {
      this.memorySeconds = memorySeconds;
      return this;
    }

    public Builder vcoreSeconds(long vcoreSeconds) {
      this.vcoreSeconds = vcoreSeconds;
      return this;
    }

    public ApplicationReport build() {
      return new ApplicationReport(this);
    }
  }
}
