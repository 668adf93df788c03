package dev.heddle.client;

import dev.heddle.protocol.Container;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.LaunchContext;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.internal.Credential;
import dev.heddle.protocol.internal.NodeCaller;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Starts, inspects and stops one attempt's containers, on any node. It is thread-safe. */
public final class NodeClient {
  private final Credential credential;
  private final Map<NodeId, Map<String, byte[]>> services = new ConcurrentHashMap<>();

  NodeClient(Credential credential) {
    this.credential = credential;
  }

  /**
   * Returns once the node has taken the container on. A missing file or command shows later, as its
   * completion. If this throws, the container stays granted until it is released.
   */
  public void start(Container container, LaunchContext launch) {
    startOn(container.nodeId(), Map.of(container, launch)).only();
  }

  /** Starts containers with one call to each of their nodes. Returns those that failed, and why. */
  public Map<ContainerId, HeddleException> start(Map<Container, LaunchContext> launches) {
    Map<NodeId, Map<Container, LaunchContext>> byNode = new LinkedHashMap<>();
    launches.forEach(
        (container, launch) ->
            byNode
                .computeIfAbsent(container.nodeId(), unused -> new LinkedHashMap<>())
                .put(container, launch));
    Map<ContainerId, HeddleException> failed = new LinkedHashMap<>();
    byNode.forEach(
        (id, batch) -> {
          try {
            failed.putAll(startOn(id, batch).refused());
          } catch (HeddleException e) {
            batch.keySet().forEach(container -> failed.put(container.id(), e));
          }
        });
    return failed;
  }

  /**
   * What each of a node's auxiliary services publishes, such as its port, as of this client's last
   * start there. It is empty before the first.
   */
  public Map<String, byte[]> serviceMetadata(NodeId node) {
    Map<String, byte[]> copy = new LinkedHashMap<>();
    services.getOrDefault(node, Map.of()).forEach((name, data) -> copy.put(name, data.clone()));
    return copy;
  }

  public ContainerStatus status(Container container) {
    return node(container.nodeId()).statuses(List.of(container.id())).only();
  }

  /** Begins to end the container's whole process tree. Its completion follows. */
  public void stop(Container container) {
    node(container.nodeId()).stop(List.of(container.id())).only();
  }

  private NodeCaller.Outcome startOn(NodeId id, Map<Container, LaunchContext> launches) {
    NodeCaller.Outcome outcome = node(id).start(launches);
    services.put(id, outcome.services());
    return outcome;
  }

  private NodeCaller node(NodeId id) {
    return new NodeCaller(id, credential);
  }
}
