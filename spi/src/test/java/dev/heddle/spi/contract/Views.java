package dev.heddle.spi.contract;

import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.ApplicationView;
import dev.heddle.spi.policy.LeafView;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.QueueDemand;
import dev.heddle.spi.policy.QueueSpec;
import dev.heddle.spi.policy.QueueView;
import dev.heddle.spi.policy.Submission;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Stand-ins for what the scheduler shows a policy, for the contract and for your own tests. */
public final class Views {
  private Views() {}

  /** Memory, vcores, then any others. */
  public static Amounts amounts(long... amounts) {
    return new Vector(amounts.clone());
  }

  public static ApplicationView application(
      int number, int priority, QueueView queue, Amounts used) {
    return new Application(number, priority, queue, used);
  }

  /** A submission that names this queue, or none if it is empty. */
  public static Submission submission(String queue, String user, String... groups) {
    return new Submitted(
        Optional.of(queue).filter(name -> !name.isEmpty()), user, List.of(groups), "job");
  }

  /** The policy's present queues by path, in order of index, all idle. */
  public static Map<String, Queue> queues(Policy policy, int resources) {
    Map<String, Queue> queues = new LinkedHashMap<>();
    QueueSpec root = policy.queues();
    new Queue(root, root.name(), null, resources, queues);
    return queues;
  }

  /** A queue whose use a test can raise, and that keeps the entitlement it is given. */
  public static final class Queue implements QueueDemand, LeafView {
    private final QueueSpec spec;
    private final String path;
    private final int index;
    private final Queue parent;
    private final List<Queue> children = new ArrayList<>();
    private final Vector used;
    private final Vector waiting;
    private final Vector entitlement;
    private boolean active;

    private Queue(QueueSpec spec, String path, Queue parent, int size, Map<String, Queue> all) {
      this.spec = spec;
      this.path = path;
      this.parent = parent;
      this.index = all.size();
      this.used = new Vector(new long[size]);
      this.waiting = new Vector(new long[size]);
      this.entitlement = new Vector(new long[size]);
      all.put(path, this);
      for (QueueSpec child : spec.children()) {
        children.add(new Queue(child, path + "." + child.name(), this, size, all));
      }
    }

    /** Adds one user's work here and to every queue above. */
    public Queue load(Amounts moreUsed, Amounts moreWaiting) {
      for (Queue queue = this; queue != null; queue = queue.parent) {
        queue.active = true;
        for (int resource = 0; resource < used.size(); resource++) {
          queue.used.values[resource] += moreUsed.get(resource);
          queue.waiting.values[resource] += moreWaiting.get(resource);
        }
      }
      return this;
    }

    public QueueSpec spec() {
      return spec;
    }

    public Amounts entitlement() {
      return entitlement;
    }

    @Override
    public int index() {
      return index;
    }

    @Override
    public String path() {
      return path;
    }

    @Override
    public Amounts used() {
      return used;
    }

    @Override
    public List<Queue> children() {
      return children;
    }

    @Override
    public Amounts waiting() {
      return waiting;
    }

    @Override
    public boolean isActive() {
      return active;
    }

    @Override
    public void entitle(int resource, long amount) {
      entitlement.values[resource] = amount;
    }

    @Override
    public double activeUserWeight() {
      return active ? 1 : 0;
    }

    @Override
    public Amounts usedByActiveUsers() {
      return used;
    }

    /** Adds nothing to what {@link #used} shows. */
    @Override
    public double userShares() {
      return 0;
    }
  }

  private static final class Vector implements Amounts {
    final long[] values;

    Vector(long[] values) {
      this.values = values;
    }

    @Override
    public int size() {
      return values.length;
    }

    @Override
    public long get(int resource) {
      return values[resource];
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Vector vector && Arrays.equals(values, vector.values);
    }

    @Override
    public int hashCode() {
      return Arrays.hashCode(values);
    }

    @Override
    public String toString() {
      return Arrays.toString(values);
    }
  }

  private record Application(int number, int priority, QueueView queue, Amounts used)
      implements ApplicationView {}

  private record Submitted(Optional<String> queue, String user, List<String> groups, String name)
      implements Submission {}
}
