package dev.heddle.core;

import dev.heddle.spi.policy.QueueSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The queues that a policy describes, and the names that they go by. */
final class QueueTree {
  private static final int LEAVES_NAMED_IN_ERRORS = 10;

  /** Depth first, so a queue's index is its position. */
  final List<Queue> all = new ArrayList<>();

  final Queue root;
  private final Map<String, Queue> byPath = new HashMap<>();
  private final Map<String, List<Queue>> leavesByName = new HashMap<>();

  QueueTree(QueueSpec spec, int types, Steps steps) {
    if (!spec.name().equals("root")) {
      throw new IllegalArgumentException("the top queue must be named root, not " + spec.name());
    }
    root = build(spec, null, types, steps);
  }

  /** Finds a leaf by its path, with or without {@code root.}, or by its own name if unique. */
  Queue leaf(String name) {
    Queue queue = byPath.getOrDefault(name, byPath.get("root." + name));
    if (queue != null && queue.leaf) {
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
    List<Queue> leaves = all.stream().filter(each -> each.leaf).toList();
    throw new RefusedException(problem.formatted(name) + "; use " + list(leaves));
  }

  private static String list(List<Queue> queues) {
    int more = queues.size() - LEAVES_NAMED_IN_ERRORS;
    return (queues.size() > 1 ? "one of " : "")
        + queues.stream()
            .limit(LEAVES_NAMED_IN_ERRORS)
            .map(Queue::path)
            .collect(Collectors.joining(", "))
        + (more > 0 ? " and " + more + " more" : "");
  }

  private Queue build(QueueSpec spec, @Nullable Queue parent, int types, Steps steps) {
    String path = parent == null ? spec.name() : parent.path() + "." + spec.name();
    Queue queue = new Queue(parent, all.size(), path, spec.children().isEmpty(), types, steps);
    if (all.size() == Limits.QUEUES || queue.depth > Limits.QUEUE_DEPTH) {
      throw new IllegalArgumentException(
          "queue %s is past the limit of %d queues, nested %d deep"
              .formatted(path, Limits.QUEUES, Limits.QUEUE_DEPTH));
    }
    all.add(queue);
    byPath.put(path, queue);
    if (queue.leaf) {
      leavesByName.computeIfAbsent(spec.name(), unused -> new ArrayList<>()).add(queue);
    }
    if (parent != null) {
      parent.adopt(queue);
    }
    for (QueueSpec child : spec.children()) {
      build(child, queue, types, steps);
    }
    return queue;
  }
}
