package dev.heddle.simulator;

import dev.heddle.config.Printable;
import dev.heddle.core.QueueStatus;
import dev.heddle.simulator.Refusals.Refusal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalDouble;

/**
 * What happened under one configuration. Its texts are safe to print.
 *
 * @param title the configuration's folder
 * @param resources those that the cluster has
 * @param queues every leaf, in the configuration's order
 * @param notes what was assumed, chosen or ignored under this configuration
 */
record Outcome(
    String title,
    String policy,
    Tally total,
    List<Resource> resources,
    List<Queue> queues,
    List<Refusal> refusals,
    List<String> notes,
    List<String> warnings) {

  /**
   * One resource of the cluster.
   *
   * @param index in a {@link Size}
   * @param counted whether the policy keeps nodes from being overcommitted in it
   * @param unlabelled the capacity of the nodes that have no label, which guarantees are shares of
   */
  record Resource(int index, String name, boolean counted, long capacity, long unlabelled) {}

  /**
   * One leaf.
   *
   * @param guarantee its share of the unlabelled nodes; empty if the policy gives none
   * @param ceiling the most that it may hold of them
   */
  record Queue(String path, OptionalDouble guarantee, Size ceiling, Tally tally) {}

  Outcome {
    if (total.requested != total.allocated() + total.unsatisfiable) {
      throw new IllegalStateException(
          Words.format(
              "%d requested, but %d allocated and %d unsatisfiable",
              total.requested, total.allocated(), total.unsatisfiable));
    }
  }

  static Outcome of(
      String title, Setup setup, List<Node> nodes, Simulation simulation, List<String> notes) {
    Size capacity = Size.ZERO;
    Size unlabelled = Size.ZERO;
    for (Node node : nodes) {
      capacity = capacity.plus(node.size());
      unlabelled = node.label().isEmpty() ? unlabelled.plus(node.size()) : unlabelled;
    }
    List<Resource> resources = new ArrayList<>();
    for (int i = 0; i < Size.RESOURCES; i++) {
      if (i < 2 || capacity.get(i) > 0) {
        resources.add(
            new Resource(i, setup.nameOf(i), setup.counts(i), capacity.get(i), unlabelled.get(i)));
        if (!setup.counts(i)) {
          notes.add(
              "The policy does not count "
                  + setup.nameOf(i)
                  + ", so nodes may be overcommitted in it.");
        }
      }
    }
    List<Queue> queues = new ArrayList<>();
    Tally unused = new Tally(null);
    for (QueueStatus leaf : simulation.leaves()) {
      queues.add(
          new Queue(
              Printable.line(leaf.path()),
              leaf.spec().guaranteedShare(),
              setup.sizeOf(leaf.ceiling()),
              simulation.byQueue.getOrDefault(leaf.path(), unused)));
    }
    return new Outcome(
        Printable.line(title),
        Printable.line(setup.policyName()),
        simulation.total,
        resources,
        queues,
        simulation.refusals.commonestFirst(),
        notes.stream().map(Printable::line).toList(),
        setup.warnings());
  }

  /** From the first arrival to the last container's end. */
  long spanMillis() {
    return total.lastEndMillis;
  }

  /** The mean share of the cluster's resource that a queue, or all of them, held. */
  double share(Tally tally, Resource resource) {
    double offered = (double) resource.capacity * (double) spanMillis();
    return offered == 0 ? 0 : tally.held(resource.index).area() / offered;
  }

  double peakShare(Tally tally, Resource resource) {
    return (double) tally.held(resource.index).peak() / (double) Math.max(1, resource.capacity);
  }

  /** The counted resource that was fullest, in which queues' shares are given. */
  Resource busiest() {
    return resources.stream()
        .filter(Resource::counted)
        .max(Comparator.comparingDouble(resource -> share(total, resource)))
        .orElseThrow();
  }

  double utilisation() {
    return share(total, busiest());
  }
}
