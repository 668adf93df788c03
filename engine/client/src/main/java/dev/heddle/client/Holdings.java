package dev.heddle.client;

import dev.heddle.client.RequestTable.Grant;
import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.Resource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A master's side of the allocate exchange: the events that wait for it, and the changes that wait
 * for the ResourceManager. An event counts as seen only once it is handed over, so a request always
 * means "beyond the containers that I have been given".
 */
final class Holdings {
  /** Of each kind, in one message. It keeps a message well under the transport's limit. */
  private static final int MOST_CHANGES = 10_000;

  final RequestTable requests = new RequestTable();

  private final Set<ContainerId> releases = new LinkedHashSet<>();
  private final Map<ContainerId, Resource> resizes = new LinkedHashMap<>();
  private final Map<String, Boolean> blacklist = new LinkedHashMap<>();
  private final Map<ContainerId, Grant> grants = new LinkedHashMap<>();
  private final List<ContainerStatus> completions = new ArrayList<>();
  private final Map<NodeId, NodeUpdate> nodes = new LinkedHashMap<>();
  private final Set<ContainerId> warned = new LinkedHashSet<>();
  private final Set<ContainerId> reprieved = new LinkedHashSet<>();
  private final Map<ContainerId, Resource> resized = new HashMap<>();

  /** Released without the master's knowing, so it is not told of their ends either. */
  private final Set<ContainerId> extras = new HashSet<>();

  /** Where each container that the master was handed is, until its end has come. */
  private final Map<ContainerId, NodeId> held = new HashMap<>();

  // What a new ResourceManager must be told again.
  private final Set<ContainerId> everReleased = new HashSet<>();
  private final Set<String> everListed = new HashSet<>();
  private final Map<ContainerId, NodeId> unclaimed = new LinkedHashMap<>();

  private Resource headroom = Resource.NONE;
  private int nodeCount;
  private long lastReceived;
  private long lastSeen;

  void granted(long event, Grant grant) {
    lastReceived = event;
    grants.put(grant.container().id(), grant);
  }

  void completed(long event, ContainerStatus status) {
    lastReceived = event;
    ContainerId id = status.containerId();
    everReleased.remove(id);
    // After a restart, an end can come again.
    if (held.remove(id) != null || grants.containsKey(id) || extras.contains(id)) {
      completions.add(status);
    }
    warned.remove(status.containerId());
    reprieved.remove(status.containerId());
  }

  /** A warning and its withdrawal that the master has seen neither of cancel out. */
  void warned(long event, ContainerId id, boolean withdrawn) {
    lastReceived = event;
    if (!(withdrawn ? warned : reprieved).remove(id)) {
      (withdrawn ? reprieved : warned).add(id);
    }
  }

  void resized(long event, ContainerId id, Resource size) {
    lastReceived = event;
    resized.put(id, size);
  }

  void answered(int nodeCount, MasterCodec.Answer answer) {
    this.nodeCount = nodeCount;
    headroom = answer.headroom();
    answer.nodes().forEach(node -> nodes.put(node.id(), node));
  }

  Allocation handOver() {
    List<ContainerStatus> completed = new ArrayList<>();
    for (ContainerStatus status : completions) {
      Grant diedUnseen = grants.remove(status.containerId());
      if (diedUnseen != null) {
        requests.decline(diedUnseen);
      } else if (!extras.remove(status.containerId())) {
        completed.add(status);
      }
    }
    List<Container> granted = new ArrayList<>();
    for (Grant grant : grants.values()) {
      if (requests.accept(grant)) {
        granted.add(grant.container());
        held.put(grant.container().id(), grant.container().nodeId());
      } else {
        extras.add(grant.container().id());
        releases.add(grant.container().id());
      }
    }
    warned.removeIf(extras::contains);
    reprieved.removeIf(extras::contains);
    Allocation allocation =
        new Allocation(
            granted,
            completed,
            List.copyOf(nodes.values()),
            List.copyOf(warned),
            List.copyOf(reprieved),
            resized,
            headroom,
            nodeCount);
    lastSeen = lastReceived;
    grants.clear();
    completions.clear();
    nodes.clear();
    warned.clear();
    reprieved.clear();
    resized.clear();
    return allocation;
  }

  /**
   * Starts over with a ResourceManager that knows nothing. Grants that the master has not seen are
   * dropped, for they could no longer be started.
   */
  void reset() {
    completions.removeIf(
        status ->
            grants.containsKey(status.containerId()) || extras.contains(status.containerId()));
    warned.retainAll(held.keySet());
    grants.clear();
    extras.clear();
    lastReceived = 0;
    lastSeen = 0;
    unclaimed.putAll(held);
    releases.addAll(everReleased);
    everListed.forEach(name -> blacklist.put(name, true));
    requests.resendAll();
  }

  /** Some of the containers that a new ResourceManager has yet to be told of. */
  Map<ContainerId, NodeId> takeUnclaimed() {
    Map<ContainerId, NodeId> some = new LinkedHashMap<>();
    unclaimed.entrySet().stream()
        .limit(MOST_CHANGES)
        .forEach(each -> some.put(each.getKey(), each.getValue()));
    some.keySet().forEach(unclaimed::remove);
    return some;
  }

  boolean hasUnclaimed() {
    return !unclaimed.isEmpty();
  }

  long lastSeen() {
    return lastSeen;
  }

  void release(ContainerId id) {
    releases.add(id);
    if (held.containsKey(id)) {
      everReleased.add(id);
    }
  }

  void resize(ContainerId id, Resource size) {
    resizes.put(id, size);
  }

  void blacklist(String name, boolean listed) {
    blacklist.put(name, listed);
    if (listed) {
      everListed.add(name);
    } else {
      everListed.remove(name);
    }
  }

  boolean hasUnsent() {
    return requests.hasUnsent()
        || !releases.isEmpty()
        || !blacklist.isEmpty()
        || !resizes.isEmpty();
  }

  MasterCodec.Changes takeUnsent() {
    List<String> listed = new ArrayList<>();
    List<String> unlisted = new ArrayList<>();
    for (String name : blacklist.keySet().stream().limit(MOST_CHANGES).toList()) {
      (Boolean.TRUE.equals(blacklist.remove(name)) ? listed : unlisted).add(name);
    }
    List<ContainerId> released = new ArrayList<>();
    Iterator<ContainerId> each = releases.iterator();
    while (each.hasNext() && released.size() < MOST_CHANGES) {
      released.add(each.next());
      each.remove();
    }
    Map<ContainerId, Resource> sizes = new LinkedHashMap<>();
    resizes.entrySet().stream()
        .limit(MOST_CHANGES)
        .forEach(resize -> sizes.put(resize.getKey(), resize.getValue()));
    sizes.keySet().forEach(resizes::remove);
    return new MasterCodec.Changes(
        requests.takeUnsent(MOST_CHANGES), released, listed, unlisted, sizes);
  }
}
