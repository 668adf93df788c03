package dev.heddle.core;

import dev.heddle.spi.policy.QueueSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The queues that a policy describes, and the names that they go by. */
final class QueueTree {
  private static final int LEAVES_NAMED_IN_ERRORS = 10;

  /** Depth first, so a queue's index is its position. */
  final List<Queue> all = new ArrayList<>();

  private final State state;
  private final Map<String, Queue> byPath = new HashMap<>();
  private final Map<String, List<Queue>> leavesByName = new HashMap<>();

  QueueTree(State state) {
    this.state = state;
  }

  /** Lists a tree by path, depth first, or refuses one that is past the limits. */
  static Map<String, QueueSpec> flatten(QueueSpec root) {
    if (!root.name().equals("root")) {
      throw new RefusedException("the top queue must be named root, not " + root.name());
    }
    Map<String, QueueSpec> specs = new LinkedHashMap<>();
    flatten(root, "root", 0, specs);
    return specs;
  }

  private static void flatten(QueueSpec spec, String path, int depth, Map<String, QueueSpec> out) {
    if (out.size() == Limits.QUEUES || depth > Limits.QUEUE_DEPTH) {
      throw new RefusedException(
          "queue %s is past the limit of %d queues, nested %d deep"
              .formatted(path, Limits.QUEUES, Limits.QUEUE_DEPTH));
    }
    out.put(path, spec);
    spec.children().forEach(child -> flatten(child, path + "." + child.name(), depth + 1, out));
  }

  QueueShare root(Partition partition) {
    return all.get(0).share(partition);
  }

  /** The leaves that have applications, and that a new tree does not have as leaves. */
  List<Queue> strandedBy(Map<String, QueueSpec> specs) {
    return all.stream()
        .filter(queue -> !queue.members.isEmpty())
        .filter(queue -> !specs.containsKey(queue.path) || !specs.get(queue.path).isLeaf())
        .toList();
  }

  /** Refuses a tree that would strand applications. */
  void check(Map<String, QueueSpec> specs) {
    List<Queue> stranded = strandedBy(specs);
    if (!stranded.isEmpty()) {
      throw new RefusedException(
          "queue %s still has applications, so it must stay a leaf; move them or let them end"
              .formatted(stranded.get(0).path));
    }
  }

  /** Takes on a new tree, keeping the queues that it shares with the old. All or nothing. */
  void update(QueueSpec root) {
    Map<String, QueueSpec> specs = flatten(root);
    check(specs);
    for (Queue old : all) {
      QueueSpec spec = specs.get(old.path);
      if (spec == null || spec.isLeaf() != old.spec.isLeaf()) {
        byPath.remove(old.path);
        old.shares.forEach(QueueTree::detach);
      }
    }
    all.clear();
    leavesByName.clear();
    specs.forEach(this::put);
    state.renewal.invalidate();
  }

  /** Gives a queue a share of each partition that it lacks one of. Its parent has them. */
  void addShares(Queue queue) {
    while (queue.shares.size() < state.partitions.all.length) {
      Partition partition = state.partitions.all[queue.shares.size()];
      QueueShare share = new QueueShare(queue, partition, state.types, state.steps);
      queue.shares.add(share);
      if (share.parent != null) {
        share.parent.adopt(share);
      }
    }
  }

  boolean knows(String name) {
    return byPath.containsKey(name)
        || byPath.containsKey("root." + name)
        || leavesByName.containsKey(name);
  }

  /** Finds a leaf by its path, with or without {@code root.}, or by its own name if unique. */
  Queue leaf(String name) {
    Queue queue = byPath.getOrDefault(name, byPath.get("root." + name));
    if (queue != null && queue.spec.isLeaf()) {
      return queue;
    }
    List<Queue> named = leavesByName.getOrDefault(name, List.of());
    if (named.size() == 1) {
      return named.get(0);
    }
    if (named.size() > 1) {
      throw new RefusedException("queue '%s' is ambiguous; use %s".formatted(name, list(named)));
    }
    String problem = queue == null ? "unknown queue '%s'" : "queue '%s' holds only other queues";
    List<Queue> leaves = all.stream().filter(each -> each.spec.isLeaf()).toList();
    throw new RefusedException(
        problem.formatted(name) + (leaves.isEmpty() ? "" : "; use " + list(leaves)));
  }

  private static void detach(QueueShare share) {
    if (share.parent != null) {
      share.parent.disown(share);
    }
  }

  private static String list(List<Queue> queues) {
    int more = queues.size() - LEAVES_NAMED_IN_ERRORS;
    return (queues.size() > 1 ? "one of " : "")
        + queues.stream()
            .limit(LEAVES_NAMED_IN_ERRORS)
            .map(queue -> queue.path)
            .collect(Collectors.joining(", "))
        + (more > 0 ? " and " + more + " more" : "");
  }

  private void put(String path, QueueSpec spec) {
    int dot = path.lastIndexOf('.');
    Queue parent = dot < 0 ? null : byPath.get(path.substring(0, dot));
    Queue queue = byPath.computeIfAbsent(path, unused -> new Queue(path, parent, spec));
    queue.spec = spec;
    queue.index = all.size();
    queue.largest = largestContainer(spec);
    queue.children.clear();
    all.add(queue);
    addShares(queue);
    queue.shares.forEach(share -> share.index = queue.index);
    if (parent != null) {
      parent.children.add(queue);
    }
    if (spec.isLeaf()) {
      leavesByName.computeIfAbsent(spec.name(), unused -> new ArrayList<>()).add(queue);
    }
  }

  private long @Nullable [] largestContainer(QueueSpec spec) {
    long[] largest = new long[state.types];
    Arrays.setAll(largest, spec::largestContainer);
    return Arrays.stream(largest).allMatch(amount -> amount == Long.MAX_VALUE) ? null : largest;
  }
}
