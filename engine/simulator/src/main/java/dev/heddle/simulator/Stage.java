package dev.heddle.simulator;

import dev.heddle.core.QueueStatus;
import dev.heddle.core.RefusedException;
import dev.heddle.core.Request;
import dev.heddle.core.Scheduler;
import dev.heddle.core.SchedulerListener;
import dev.heddle.core.Timeouts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.agrona.collections.Int2IntHashMap;

/**
 * A scheduler with a replay's nodes in it. Hosts and racks get made-up names, so nothing in a file
 * is ever looked up. Each GPU model is a rack: a need for certain models is a strict one for those.
 */
final class Stage {
  static final int ATTEMPT = 1;

  final Scheduler scheduler;
  private final Setup setup;
  private final List<Node> nodes;
  private final Map<List<String>, String> racks = new HashMap<>();
  private final Map<String, String> rackByModel = new HashMap<>();
  private final Map<String, Integer> nodeByPath = new HashMap<>();
  private final Int2IntHashMap nodeByHandle = new Int2IntHashMap(-1);
  private final Request request = new Request();

  Stage(Setup setup, List<Node> nodes, SchedulerListener listener) {
    this.setup = setup;
    this.nodes = nodes;
    scheduler =
        new Scheduler(setup.types(), Timeouts.NONE, new DealtPolicy(setup.newPolicy()), listener);
    for (int i = 0; i < nodes.size(); i++) {
      Node node = nodes.get(i);
      try {
        if (!node.label().isEmpty()) {
          scheduler.declareLabel(node.label(), !node.shared());
        }
        long[] size = setup.vector(node.size());
        nodeByHandle.put(
            scheduler.addNode(node.name(), hostOf(i), rackOf(node), node.label(), size), i);
      } catch (RefusedException e) {
        throw new ReplayException("the node list cannot be used: " + e.getMessage(), e);
      }
      rackByModel.put(node.gpuModel(), rackOf(node));
      nodeByPath.put(node.path(), i);
    }
    scheduler.schedule(Long.MAX_VALUE);
  }

  /** The leaf queues there are now, with their parts of the unlabelled nodes. */
  List<QueueStatus> leaves() {
    return scheduler.queueStatuses().stream()
        .filter(queue -> queue.label().isEmpty() && queue.spec().isLeaf())
        .toList();
  }

  /** Starts an application whose master takes no room. */
  void start(int application, Entry entry, String leaf) {
    int priority = scheduler.priorityIn(leaf, entry, 0);
    scheduler.addApplication(application, entry.user(), leaf, priority, entry.job().label());
    scheduler.startAttempt(application, ATTEMPT, null);
  }

  /** Sets how many containers an ask wants. The need's host, if any, is a node's path. */
  void ask(int application, int id, Need need, int count) {
    long[] size = setup.vector(need.size());
    boolean anyModel = need.gpuModels().isEmpty();
    scheduler.request(
        application,
        request
            .set(need.priority(), id, Scheduler.ANYWHERE, size, count, anyModel)
            .gang(need.gang()));
    for (String model : need.gpuModels()) {
      String rack = rackByModel.get(model);
      if (rack != null) {
        scheduler.request(application, need.priority(), id, rack, size, count, true);
      }
    }
    Integer node = nodeByPath.get(need.host());
    if (node != null) {
      scheduler.request(application, need.priority(), id, hostOf(node), size, count, true);
      scheduler.request(
          application, need.priority(), id, rackOf(nodes.get(node)), size, count, true);
    }
  }

  /** A node's position in the list. */
  int indexOf(int handle) {
    return nodeByHandle.get(handle);
  }

  private static String hostOf(int index) {
    return "host-" + index;
  }

  private String rackOf(Node node) {
    return racks.computeIfAbsent(
        List.of(node.rack(), node.gpuModel()), key -> "/rack-" + racks.size());
  }
}
