package dev.heddle.spi.policy;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;

/** A queue, those below it, and its rules that do not depend on the cluster's size. Immutable. */
public final class QueueSpec {
  /** In {@link #labels}, every label. */
  public static final String ANY_LABEL = "*";

  private final String name;
  private final boolean leaf;
  private final List<QueueSpec> children;
  private final OptionalDouble guaranteedShare;
  private final boolean stopped;
  private final boolean preemptable;
  private final int maxApplications;
  private final int maxApplicationsPerUser;
  private final int maxRunningApplications;
  private final Set<String> labels;
  private final String defaultLabel;
  private final Map<Integer, Long> largestContainer;

  private QueueSpec(Builder builder) {
    name = builder.name;
    leaf = builder.leaf;
    children = builder.children;
    guaranteedShare = builder.guaranteedShare;
    stopped = builder.stopped;
    preemptable = builder.preemptable;
    maxApplications = builder.maxApplications;
    maxApplicationsPerUser = builder.maxApplicationsPerUser;
    maxRunningApplications = builder.maxRunningApplications;
    labels = builder.labels;
    defaultLabel = builder.defaultLabel;
    largestContainer = Map.copyOf(builder.largestContainer);
  }

  /** A queue for applications, with no limits. */
  public static QueueSpec leaf(String name) {
    return builder(name).build();
  }

  /** A queue for other queues, with no limits. */
  public static QueueSpec parent(String name, List<QueueSpec> children) {
    return builder(name).children(children).build();
  }

  public static Builder builder(String name) {
    return new Builder(name);
  }

  public String name() {
    return name;
  }

  /** Whether applications run here. A parent may have no children yet. */
  public boolean isLeaf() {
    return leaf;
  }

  public List<QueueSpec> children() {
    return children;
  }

  /** Its fraction of the unlabelled nodes, for display; empty if that depends on their size. */
  public OptionalDouble guaranteedShare() {
    return guaranteedShare;
  }

  /** Whether it and the queues below it refuse new applications. */
  public boolean isStopped() {
    return stopped;
  }

  /** Whether a leaf's containers may be taken for other queues. */
  public boolean isPreemptable() {
    return preemptable;
  }

  /** Applications in and below it, running or waiting, past which submissions are refused. */
  public int maxApplications() {
    return maxApplications;
  }

  /** The same for each user of a leaf. */
  public int maxApplicationsPerUser() {
    return maxApplicationsPerUser;
  }

  /** Running applications in and below it, past which the rest wait. */
  public int maxRunningApplications() {
    return maxRunningApplications;
  }

  /** The labels that a leaf's applications may ask for. Unlabelled nodes are open to all. */
  public Set<String> labels() {
    return labels;
  }

  /** The label of a leaf's requests that name none; empty for unlabelled nodes. */
  public String defaultLabel() {
    return defaultLabel;
  }

  /** The most of a resource that one container in a leaf may have. */
  public long largestContainer(int resource) {
    return largestContainer.getOrDefault(resource, Long.MAX_VALUE);
  }

  /** Starts as a preemptable leaf with no limits and every label. */
  public static final class Builder {
    private final String name;
    private boolean leaf = true;
    private List<QueueSpec> children = List.of();
    private OptionalDouble guaranteedShare = OptionalDouble.empty();
    private boolean stopped;
    private boolean preemptable = true;
    private int maxApplications = Integer.MAX_VALUE;
    private int maxApplicationsPerUser = Integer.MAX_VALUE;
    private int maxRunningApplications = Integer.MAX_VALUE;
    private Set<String> labels = Set.of(ANY_LABEL);
    private String defaultLabel = "";
    private final Map<Integer, Long> largestContainer = new HashMap<>();

    private Builder(String name) {
      if (name.isEmpty() || name.indexOf('.') >= 0) {
        throw new IllegalArgumentException("a queue's name must be one word with no dot: " + name);
      }
      this.name = name;
    }

    /** Makes it a parent, even of nothing. */
    public Builder children(List<QueueSpec> children) {
      Set<String> names = new HashSet<>();
      for (QueueSpec child : children) {
        if (!names.add(child.name)) {
          throw new IllegalArgumentException(name + " has two queues named " + child.name);
        }
      }
      this.children = List.copyOf(children);
      this.leaf = false;
      return this;
    }

    public Builder guaranteedShare(double share) {
      guaranteedShare = OptionalDouble.of(share);
      return this;
    }

    public Builder stopped(boolean stopped) {
      this.stopped = stopped;
      return this;
    }

    public Builder preemptable(boolean preemptable) {
      this.preemptable = preemptable;
      return this;
    }

    public Builder maxApplications(int limit) {
      maxApplications = limit;
      return this;
    }

    public Builder maxApplicationsPerUser(int limit) {
      maxApplicationsPerUser = limit;
      return this;
    }

    public Builder maxRunningApplications(int limit) {
      maxRunningApplications = limit;
      return this;
    }

    public Builder labels(Set<String> labels) {
      this.labels = Set.copyOf(labels);
      return this;
    }

    public Builder defaultLabel(String label) {
      defaultLabel = label;
      return this;
    }

    public Builder largestContainer(int resource, long amount) {
      largestContainer.put(resource, amount);
      return this;
    }

    public QueueSpec build() {
      return new QueueSpec(this);
    }
  }
}
