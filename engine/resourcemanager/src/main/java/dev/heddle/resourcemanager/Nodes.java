package dev.heddle.resourcemanager;

import dev.heddle.core.RefusedException;
import dev.heddle.core.Scheduler;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.NodeState;
import dev.heddle.protocol.Resource;
import dev.heddle.transport.wire.NodeCondition;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PrimitiveIterator;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The nodes in the cluster, and their comings and goings. */
final class Nodes {
  private static final Logger log = LoggerFactory.getLogger(Nodes.class);

  private record Farewell(int application, PrimitiveIterator.OfInt untold) {}

  final NodeLog changes = new NodeLog(NodeLog.CAPACITY);
  final GrantedNodes granted = new GrantedNodes();

  private final Scheduler scheduler;
  private final Ledger ledger;
  private final ResourceTypes types;
  private final Clock clock;
  private final Feed feed;
  private final Map<NodeId, Node> byId = new HashMap<>();
  private @Nullable Node[] byHandle = new Node[64];
  private final Deque<Farewell> farewells = new ArrayDeque<>();

  /** By id, so that a drain outlasts the node's restart. */
  private final Set<NodeId> drained = new HashSet<>();

  /** The memory and vcores that an operator has given nodes, in place of what they offer. */
  private final Map<NodeId, Resource> sizes = new HashMap<>();

  /**
   * The nodes whose suspicion has changed since it was logged and saved. An overloaded
   * ResourceManager suspects many, and would fall further behind if it recorded each at once.
   */
  private final Set<Node> unrecorded = new LinkedHashSet<>();

  private final Allowance recording = new Allowance(1);

  private Predicate<NodeId> excluded = id -> false;
  private Consumer<Node> onLeaving = node -> {};
  private int heard;
  private long anyHeardSince;

  Nodes(Context context) {
    this.scheduler = context.scheduler();
    this.ledger = context.ledger();
    this.types = context.cluster().types;
    this.clock = context.clock();
    this.feed = context.feed();
  }

  Node get(int handle) {
    return Objects.requireNonNull(byHandle[handle]);
  }

  @Nullable Node find(int handle) {
    return handle >= 0 && handle < byHandle.length ? byHandle[handle] : null;
  }

  /**
   * It is called in the middle of the scheduler's commands, and not for a node that was awaited and
   * came.
   */
  void onLeaving(Consumer<Node> listener) {
    onLeaving = listener;
  }

  @Nullable Node find(NodeId id) {
    return byId.get(id);
  }

  /** Opens, closes and resizes the node as it says. It keeps its containers in any case. */
  void setHealth(Node node, NodeHealth health) {
    node.offered = health.capacity;
    try {
      applySize(node, sizes.get(node.id));
    } catch (RefusedException e) {
      log.warn("Node {} keeps its size: {}", node.id, e.getMessage());
    }
    feed.post(model -> model.nodes.setHealth(node.handle, health));
    if (node.unhealthy == health.healthy) {
      node.unhealthy = !health.healthy;
      log.warn(
          "Node {} is {}", node.id, health.healthy ? "healthy" : "unhealthy: " + health.report);
      reviewService(node);
    }
  }

  /** Replaces any earlier incarnation, whose containers complete as aborted. */
  Node register(NodeId id, String rack, String label, long[] capacity, NodeLink link) {
    Node earlier = byId.get(id);
    Node node = add(id, rack, label, capacity, link);
    if (earlier != null && earlier.awaited && isOnRosterAs(earlier, node)) {
      node.saved = true;
      review(node);
    } else {
      save(node);
    }
    return node;
  }

  /** Counts a node of an earlier epoch as present, and closed, until it registers or expires. */
  Node await(Fact.NodeChanged entry, NodeLink link) {
    Node node = add(entry.id(), entry.rack(), entry.label(), types.known(entry.capacity()), link);
    node.savedAsSuspect = entry.suspect();
    node.awaited = true;
    return node;
  }

  /** Opens or closes the node, after a change that its masters need not hear of. */
  void review(Node node) {
    if (!node.gone) {
      scheduler.closeNode(
          node.handle, node.drained || node.unhealthy || !node.saved || !node.strays.isEmpty());
    }
  }

  private static boolean isOnRosterAs(Node awaited, Node node) {
    return !awaited.savedAsSuspect
        && Arrays.equals(awaited.rack, node.rack)
        && awaited.label.equals(node.label)
        && awaited.capacity.equals(node.capacity);
  }

  private void save(Node node) {
    node.savedAsSuspect = node.suspect;
    ledger.append(
        new Fact.NodeChanged(
            node.id,
            new String(node.rack, StandardCharsets.UTF_8),
            node.label,
            node.capacity,
            node.suspect),
        () -> {
          if (!node.saved && !node.awaited) {
            node.saved = true;
            review(node);
          }
        });
  }

  private Node add(NodeId id, String rack, String label, long[] capacity, NodeLink link) {
    Node node =
        new Node(
            id, rack, scheduler.addNode(id.toString(), id.host(), rack, label, capacity), link);
    node.label = label;
    Node earlier = byId.get(id);
    node.capacity = types.resource(capacity);
    review(node);
    if (earlier != null && earlier.awaited) {
      scheduler.removeNode(earlier.handle, "");
      unlist(earlier, NodeState.REBOOTED);
    } else if (earlier != null) {
      remove(earlier, NodeCondition.REBOOTED, "Container released on a node that restarted");
    }
    byId.put(id, node);
    if (node.handle >= byHandle.length) {
      byHandle = Arrays.copyOf(byHandle, 2 * node.handle);
    }
    byHandle[node.handle] = node;
    countHeard(1);
    // Masters have been told nothing of a node that is merely back after a restart.
    if (earlier == null || !earlier.awaited || earlier.condition != NodeCondition.RUNNING) {
      changes.add(node, NodeCondition.RUNNING);
    }
    long time = clock.wall();
    NodeHealth health = link.health;
    feed.post(
        model -> {
          model.nodes.add(node.handle, id, rack, capacity, time);
          model.nodes.setLabel(node.handle, label);
          // In the same change, so that no reader sees an unhealthy node as running.
          if (health != null) {
            model.nodes.setHealth(node.handle, health);
          }
        });
    node.offered = capacity;
    if (sizes.containsKey(id)) {
      applySize(node, sizes.get(id));
    }
    reviewDrain(node);
    return node;
  }

  /** Keeps new containers off a node, now and whenever it registers, or lets them back. */
  void drain(NodeId id, boolean drain) {
    if (drain ? drained.add(id) : drained.remove(id)) {
      log.info("Node {} is {}", id, drain ? "drained" : "resumed");
    }
    Node node = byId.get(id);
    if (node != null) {
      reviewDrain(node);
    }
  }

  /** Keeps these nodes drained too, now and as they register. Returns those newly among them. */
  List<NodeId> exclude(Predicate<NodeId> next) {
    List<NodeId> newly = byId.keySet().stream().filter(next.and(excluded.negate())).toList();
    excluded = next;
    byId.values().forEach(this::reviewDrain);
    return newly;
  }

  /** Aborts the node's containers. It joins again, empty, and stays drained while excluded. */
  void decommission(Node node) {
    remove(node, NodeCondition.DECOMMISSIONED, "Container released on a decommissioned node");
    node.link.dismiss("the node is decommissioned");
  }

  /** Gives the node that memory and those vcores, whatever it offers, now and when it returns. */
  void resize(Node node, Resource size) {
    applySize(node, size);
    sizes.put(node.id, size);
  }

  void unregister(Node node) {
    remove(node, NodeCondition.SHUTDOWN, "Container released on a node that shut down");
  }

  /** Gives up a node that is heard, but cannot be worked with. */
  void expel(Node node) {
    remove(node, NodeCondition.LOST, Scheduler.NODE_LOST);
  }

  // From the scheduler, which takes no command during these calls.

  void suspected(Node node) {
    node.suspectSince = clock.now();
    setSuspect(node, true);
  }

  void recovered(Node node) {
    setSuspect(node, false);
  }

  void expired(Node node) {
    forget(node, NodeCondition.LOST);
    node.link.lost();
  }

  /** Whether, at every moment of the last so many milliseconds, some node was not suspect. */
  boolean anyHeardThroughout(long millis) {
    return heard > 0 && clock.now() - anyHeardSince >= millis;
  }

  /** Has these nodes told that the application has ended. The set must not change afterwards. */
  void announceEnd(int application, Handles nodes) {
    farewells.add(new Farewell(application, nodes.iterator()));
  }

  void recordSuspicions() {
    while (!unrecorded.isEmpty() && recording.take(clock.now())) {
      Node node = unrecorded.iterator().next();
      unrecorded.remove(node);
      if (!node.gone && node.suspect != node.savedAsSuspect) {
        if (node.suspect) {
          log.warn("Node {} has missed two heartbeats, and gets no new containers", node.id);
        } else {
          log.info("Node {} is heard again", node.id);
        }
        save(node);
      }
    }
  }

  /** In slices, because one application may have used every node. */
  int sendFarewells(int limit) {
    int done = 0;
    for (; done < limit && !farewells.isEmpty(); done++) {
      Farewell first = farewells.element();
      if (!first.untold.hasNext()) {
        farewells.remove();
        continue;
      }
      // The handle may be another node's by now, to which the news does no harm.
      Node present = find(first.untold.nextInt());
      if (present != null) {
        present.link.applicationFinished(first.application);
      }
    }
    return done;
  }

  private void applySize(Node node, @Nullable Resource size) {
    long[] capacity = node.offered.clone();
    if (size != null) {
      capacity[0] = size.memoryMb();
      capacity[1] = size.vcores();
    }
    scheduler.resizeNode(node.handle, capacity);
    feed.post(model -> model.nodes.setCapacity(node.handle, capacity));
  }

  private void reviewDrain(Node node) {
    boolean drain = drained.contains(node.id) || excluded.test(node.id);
    if (node.drained != drain) {
      node.drained = drain;
      feed.post(model -> model.nodes.setDrained(node.handle, drain));
      reviewService(node);
    }
  }

  /** Opens or closes the node, after a change of anything that keeps it out of service. */
  private void reviewService(Node node) {
    review(node);
    changes.add(node, condition(node));
  }

  private static NodeCondition condition(Node node) {
    if (node.suspect) {
      return NodeCondition.SUSPECT;
    }
    if (node.drained) {
      return NodeCondition.DECOMMISSIONING;
    }
    return node.unhealthy ? NodeCondition.UNHEALTHY : NodeCondition.RUNNING;
  }

  private void setSuspect(Node node, boolean suspect) {
    node.suspect = suspect;
    countHeard(suspect ? -1 : 1);
    unrecorded.add(node);
    changes.add(node, condition(node));
    feed.post(model -> model.nodes.setSuspect(node.handle, suspect));
  }

  private void remove(Node node, NodeCondition condition, String diagnostics) {
    scheduler.removeNode(node.handle, diagnostics);
    forget(node, condition);
  }

  private void forget(Node node, NodeCondition condition) {
    log.info("Node {} has left the cluster: {}", node.id, condition);
    ledger.append(new Fact.NodeLeft(node.id));
    unlist(node, NodeState.valueOf(condition.name()));
    changes.add(node, condition);
    onLeaving.accept(node);
  }

  private void unlist(Node node, NodeState state) {
    node.gone = true;
    if (node.equals(node.link.member())) {
      node.link.setMember(null);
    }
    countHeard(node.suspect ? 0 : -1);
    byId.remove(node.id);
    byHandle[node.handle] = null;
    feed.post(model -> model.nodes.remove(node.handle, state));
  }

  private void countHeard(int change) {
    if (heard == 0) {
      anyHeardSince = clock.now();
    }
    heard += change;
  }
}
