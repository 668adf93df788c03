package dev.heddle.simulator;

import dev.heddle.core.ContainerView;
import dev.heddle.core.Limits;
import dev.heddle.core.RefusedException;
import dev.heddle.core.ResourceType;
import dev.heddle.core.Scheduler;
import dev.heddle.core.SchedulerListener;
import dev.heddle.core.Timeouts;
import dev.heddle.spi.policy.Policy;
import dev.heddle.spi.policy.QueueView;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;

/**
 * Plays the nodes and the ApplicationMasters round the scheduler, jumping from event to event. Each
 * request is an application whose master takes no room. Each GPU model is a rack, so that a request
 * for certain models is a strict request for those racks.
 */
final class Simulation {
  private static final int ATTEMPT = 1;
  private static final String HELD_BACK =
      "More than "
          + Limits.SHAPES
          + " container sizes were waiting at once, so later arrivals queued outside the scheduler.";

  private record Grant(int request, int node, long sequence, Size size) {}

  private record Running(long endMillis, Grant grant) {}

  private final Scheduler scheduler;
  private final List<Node> nodes;
  private final List<String> notes;
  private final String queue;
  private final Map<String, String> rackByModel = new HashMap<>();
  private final Map<Integer, Integer> nodeByHandle = new HashMap<>();
  private final List<Grant> newGrants = new ArrayList<>();
  private final PriorityQueue<Running> running =
      new PriorityQueue<>(
          Comparator.comparingLong(Running::endMillis)
              .thenComparingInt(each -> each.grant.request));
  private long now;
  private int applications;
  private int asked;

  Simulation(List<ResourceType> types, Policy policy, List<Node> nodes, List<String> notes) {
    this.nodes = nodes;
    this.notes = notes;
    scheduler =
        new Scheduler(
            types,
            Timeouts.NONE,
            policy,
            new SchedulerListener() {
              @Override
              public void containerGranted(ContainerView container) {
                newGrants.add(
                    new Grant(
                        container.application() - 1,
                        container.node(),
                        container.sequence(),
                        Size.of(container::resource)));
              }
            });
    for (int i = 0; i < nodes.size(); i++) {
      Node node = nodes.get(i);
      String rack =
          rackByModel.computeIfAbsent(node.gpuModel(), model -> "/rack-" + nodeByHandle.size());
      nodeByHandle.put(scheduler.addNode("host-" + i, rack, node.size().toArray()), i);
    }
    scheduler.schedule(Long.MAX_VALUE);
    queue = chooseQueue(scheduler.queues(), notes);
  }

  private static String chooseQueue(List<QueueView> parentsFirst, List<String> notes) {
    List<String> leaves = new ArrayList<>();
    for (int i = 0; i < parentsFirst.size(); i++) {
      String path = parentsFirst.get(i).path();
      if (i + 1 == parentsFirst.size() || !parentsFirst.get(i + 1).path().startsWith(path + ".")) {
        leaves.add(path);
      }
    }
    String chosen = leaves.contains("root.default") ? "root.default" : leaves.get(0);
    if (leaves.size() > 1) {
      notes.add("The trace names no queues, so everything runs in " + chosen + ".");
    }
    return chosen;
  }

  /** The queue that takes every request. */
  String queue() {
    return queue;
  }

  /** The most that the queue may hold. Ask before {@link #run}, while the cluster is empty. */
  Size queueLimit() {
    int probe = Integer.MAX_VALUE;
    scheduler.addApplication(probe, queue, 0);
    scheduler.schedule(Long.MAX_VALUE);
    Size limit = Size.of(resource -> scheduler.headroom(probe, resource));
    scheduler.removeApplication(probe);
    return limit;
  }

  /** Runs requests, each of which an empty cluster could grant, in order of arrival. */
  Audit run(List<Request> requests) {
    Audit audit = new Audit(nodes, requests);
    while (now != Timeouts.NEVER) {
      scheduler.advanceTo(now);
      endWhatIsDue(audit);
      boolean heldBack = !submitWhatIsDue(requests);
      scheduler.schedule(Long.MAX_VALUE);
      boolean mayHaveRoomNow = heldBack && !newGrants.isEmpty();
      startGrants(requests, audit);
      discardMessages();
      if (!mayHaveRoomNow) {
        long nextArrival =
            heldBack || asked == requests.size()
                ? Timeouts.NEVER
                : requests.get(asked).arrivalMillis();
        long nextEnd = running.isEmpty() ? Timeouts.NEVER : running.element().endMillis;
        now = Math.min(Math.min(nextArrival, nextEnd), scheduler.nextDeadline());
      }
    }
    var left = scheduler.census();
    if (left.applications() + left.containers() + left.asks() + left.places() != 0) {
      throw new IllegalStateException("the scheduler came to rest with " + left);
    }
    return audit;
  }

  private void endWhatIsDue(Audit audit) {
    while (!running.isEmpty() && running.element().endMillis <= now) {
      Grant grant = running.remove().grant;
      scheduler.containerFinished(grant.node, grant.request + 1, ATTEMPT, grant.sequence, 0, "");
      scheduler.removeApplication(grant.request + 1);
      audit.ended(grant.request, indexOf(grant.node), now);
    }
  }

  /** Returns false if the scheduler has no room for another size until it has granted some. */
  private boolean submitWhatIsDue(List<Request> requests) {
    for (; asked < requests.size() && requests.get(asked).arrivalMillis() <= now; asked++) {
      int application = asked + 1;
      if (application > applications) {
        scheduler.addApplication(application, queue, 0);
        scheduler.startAttempt(application, ATTEMPT, null);
        applications = application;
      }
      Request request = requests.get(asked);
      long[] size = request.size().toArray();
      try {
        scheduler.request(
            application, 0, 0, Scheduler.ANYWHERE, size, 1, request.gpuModels().isEmpty());
      } catch (RefusedException e) {
        if (!notes.contains(HELD_BACK)) {
          notes.add(HELD_BACK);
        }
        return false;
      }
      for (String model : request.gpuModels()) {
        String rack = rackByModel.get(model);
        if (rack != null) {
          scheduler.request(application, 0, 0, rack, size, 1, true);
        }
      }
    }
    return true;
  }

  private void startGrants(List<Request> requests, Audit audit) {
    for (Grant grant : newGrants) {
      Request request = requests.get(grant.request);
      if (!grant.size.equals(request.size())) {
        throw new IllegalStateException(request + " was granted " + grant.size);
      }
      audit.started(grant.request, indexOf(grant.node), now);
      scheduler.containerStarted(grant.node, grant.request + 1, ATTEMPT, grant.sequence);
      running.add(new Running(now + request.runMillis(), grant));
    }
    newGrants.clear();
  }

  /** The listener has heard all that matters, but the list of who has news must not grow. */
  private void discardMessages() {
    while (scheduler.pollApplicationWithNews() != Scheduler.NONE) {}
  }

  private int indexOf(int handle) {
    return Objects.requireNonNull(nodeByHandle.get(handle));
  }
}
