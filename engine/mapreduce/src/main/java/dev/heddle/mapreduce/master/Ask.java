package dev.heddle.mapreduce.master;

import dev.heddle.client.MasterClient;
import dev.heddle.mapreduce.job.Phase;
import dev.heddle.protocol.ResourceRequest;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** The job's request for one phase's containers. */
final class Ask {
  final int priority;
  final Phase phase;

  private final MasterClient master;
  private final Set<String> hosts = new HashSet<>();
  private int outstanding;

  Ask(MasterClient master, Phase phase, int priority) {
    this.master = master;
    this.phase = phase;
    this.priority = priority;
  }

  /** A grant that is on its way when the count is set comes on top, and is released if idle. */
  void want(int count, Supplier<Map<String, Integer>> near) {
    int wanted = Math.max(0, count);
    if (wanted == outstanding) {
      return;
    }
    outstanding = wanted;
    ResourceRequest total = ResourceRequest.of(phase.size(), wanted).withPriority(priority);
    Map<String, Integer> counts = near.get();
    hosts.addAll(counts.keySet());
    List<ResourceRequest> rows = new ArrayList<>();
    for (String host : hosts) {
      rows.add(
          total.withResourceName(host).withCount(Math.min(wanted, counts.getOrDefault(host, 0))));
    }
    hosts.retainAll(counts.keySet());
    rows.add(total);
    master.request(rows.toArray(new ResourceRequest[0]));
  }

  void granted() {
    outstanding = Math.max(0, outstanding - 1);
  }
}
