package dev.heddle.policies.capacity;

import dev.heddle.spi.policy.Amounts;
import dev.heddle.spi.policy.QueueSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The tree as the scheduler last saw it, in which every queue has its index. */
final class Layout {
  final QueueSpec root;
  final List<Queue> queues = new ArrayList<>();

  /** By index, the indexes of the children. */
  final List<int[]> children = new ArrayList<>();

  private final Defaults defaults;

  Layout(Queue root, Defaults defaults) {
    this.defaults = defaults;
    this.root = visit(root, label -> 1.0, labels(root).collect(Collectors.toSet()));
  }

  private static Stream<String> labels(Queue queue) {
    return Stream.concat(
        queue.claims.keySet().stream(), queue.children.stream().flatMap(Layout::labels));
  }

  /** The shares are by label, and NaN where they depend on the cluster's size. */
  private QueueSpec visit(Queue queue, Function<String, Double> shares, Set<String> labels) {
    int[] indexes = new int[queue.children.size()];
    queues.add(queue);
    children.add(indexes);
    QueueSpec.Builder spec =
        QueueSpec.builder(queue.name)
            .stopped(queue.stopped)
            .preemptable(queue.preemptable)
            .maxRunningApplications(queue.runningApplications.limit())
            .labels(queue.labels)
            .defaultLabel(queue.defaultLabel);
    queue.largestContainer.forEach(
        (resource, size) -> spec.largestContainer(resource, (long) size.value()));
    if (!shares.apply("").isNaN()) {
      spec.guaranteedShare(shares.apply(""));
    }
    if (queue.leaf != null) {
      double largest = queue.claims.keySet().stream().mapToDouble(shares::apply).max().orElse(0);
      int applications = queue.leaf.maxApplications(defaults, largest);
      return spec.maxApplications(applications)
          .maxApplicationsPerUser(queue.leaf.maxApplicationsPerUser(applications))
          .build();
    }
    if (queue.parent == null) {
      spec.maxApplications(defaults.clusterApplications.limit());
    }
    Map<String, double[]> divided = new HashMap<>();
    for (String label : labels) {
      List<Capacity> claims = CapacityChecks.guarantees(queue.children, label);
      double[] parts = Capacity.divide(shares.apply(label), claims, Amounts.MEMORY);
      if (claims.stream().anyMatch(claim -> claim.uses(Capacity.Kind.ABSOLUTE))) {
        Arrays.fill(parts, Double.NaN);
      }
      divided.put(label, parts);
    }
    List<QueueSpec> specs = new ArrayList<>();
    for (int i = 0; i < indexes.length; i++) {
      int child = i;
      indexes[child] = queues.size();
      specs.add(
          visit(
              queue.children.get(child),
              label -> Objects.requireNonNull(divided.get(label))[child],
              labels));
    }
    return spec.children(specs).build();
  }
}
