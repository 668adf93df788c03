package dev.heddle.policies.fair;

import dev.heddle.spi.policy.QueueSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The tree as the scheduler last saw it, with the arrays that its queue indexes point into. */
final class Layout {
  final QueueSpec root;
  final FairQueue[] queues;
  final Ranking[] rankings;

  Layout(FairQueue root, int resources) {
    List<FairQueue> walked = new ArrayList<>();
    List<Ranking> ranked = new ArrayList<>();
    this.root = walk(root, 1, 0, resources, walked, ranked);
    this.queues = walked.toArray(FairQueue[]::new);
    this.rankings = ranked.toArray(Ranking[]::new);
  }

  private static QueueSpec walk(
      FairQueue queue,
      double share,
      int alphabetical,
      int resources,
      List<FairQueue> walked,
      List<Ranking> ranked) {
    walked.add(queue);
    ranked.add(new Ranking(queue, alphabetical));
    QueueSpec.Builder spec =
        QueueSpec.builder(queue.name)
            .guaranteedShare(share)
            .preemptable(queue.preemptable)
            .maxRunningApplications(queue.maxRunning.value());
    if (queue.leaf) {
      for (int resource = 0; resource < resources; resource++) {
        long largest = queue.largestContainer.value().fixed(resource);
        if (largest < Long.MAX_VALUE) {
          spec.largestContainer(resource, largest);
        }
      }
      return spec.build();
    }
    double weights = queue.children.values().stream().mapToDouble(child -> child.weight).sum();
    List<String> names = new ArrayList<>(queue.children.keySet());
    Collections.sort(names);
    List<QueueSpec> children = new ArrayList<>();
    for (FairQueue child : queue.children.values()) {
      double part = weights > 0 ? share * child.weight / weights : 0;
      int place = Collections.binarySearch(names, child.name);
      children.add(walk(child, part, place, resources, walked, ranked));
    }
    return spec.children(children).build();
  }
}
