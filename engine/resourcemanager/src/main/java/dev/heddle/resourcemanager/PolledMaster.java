package dev.heddle.resourcemanager;

import dev.heddle.core.ContainerView;
import dev.heddle.core.NoticeSink;
import dev.heddle.core.RefusedException;
import dev.heddle.core.Scheduler;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerState;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.HeddleException;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.NodeState;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.internal.ContainerToken;
import dev.heddle.resourcemanager.MasterCalls.Answer;
import dev.heddle.resourcemanager.MasterCalls.Fault;
import dev.heddle.resourcemanager.MasterCalls.Grant;
import dev.heddle.resourcemanager.MasterCalls.RefusedResize;
import dev.heddle.resourcemanager.MasterCalls.Resize;
import dev.heddle.resourcemanager.MasterCalls.Resized;
import dev.heddle.transport.wire.NodeCondition;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What one polling master has been told, and what its next answer holds. Its notices wait in the
 * scheduler until it calls, so that a grant which dies meanwhile is never seen.
 */
final class PolledMaster implements MasterChannel, NoticeSink {
  /** Any more changes come with the next answer. */
  private static final int NODES_PER_ANSWER = 4096;

  final Attempt attempt;
  final AbsoluteAsks asks;
  int nextResponseId;
  @Nullable CompletableFuture<Answer> lastAnswer;

  /** The last notice in that answer. The next call shows that the master has received it. */
  long lastAnswered;

  /** The grants among the next answer's. */
  final List<AbsoluteAsks.Unseen> unseen = new ArrayList<>();

  private final Cluster cluster;
  private final Scheduler scheduler;
  private final Clock clock;
  private final Meters meters;
  private final Nodes nodes;
  private final List<Grant> granted = new ArrayList<>();
  private final List<ContainerStatus> completed = new ArrayList<>();
  private final List<Resized> resized = new ArrayList<>();
  private final List<RefusedResize> refusedResizes = new ArrayList<>();
  private final Map<ContainerId, Grant> threatened = new LinkedHashMap<>();

  /** The containers that it holds, as it was last told of them. */
  private final Map<ContainerId, Grant> held = new HashMap<>();

  private final Set<NodeId> knownNodes = new HashSet<>();
  private int keyId;
  private long lastNotice;
  private long nodeLogPosition;

  PolledMaster(Context context, Nodes nodes, Attempt attempt) {
    this.cluster = context.cluster();
    this.scheduler = context.scheduler();
    this.clock = context.clock();
    this.meters = context.meters();
    this.nodes = nodes;
    this.attempt = attempt;
    asks = new AbsoluteAsks(context, attempt.application);
    keyId = cluster.keys.signingId();
    nodeLogPosition = nodes.changes.end();
  }

  MasterCalls.Registration registration() {
    Application application = attempt.application;
    learnOfAll();
    List<Grant> inherited =
        held.values().stream()
            .filter(grant -> !grant.token().containerId().attemptId().equals(attempt.id))
            .sorted(Comparator.comparing(grant -> grant.token().containerId()))
            .toList();
    inherited.forEach(grant -> knownNodes.add(grant.token().nodeId()));
    Resource largest = resource(type -> scheduler.largestContainer(application.number(), type));
    return new MasterCalls.Registration(
        application.user,
        application.queue,
        largest,
        scheduler.counts(1),
        application.submission.viewAcl(),
        application.submission.modifyAcl(),
        inherited);
  }

  /** Takes over the scheduler's notices. */
  void collect() {
    scheduler.drainNotices(attempt.application.number(), this);
  }

  void resize(List<Resize> resizes) {
    refusedResizes.clear();
    if (resizes.stream()
        .anyMatch(
            resize -> resize.id().epoch() < cluster.epoch && !held.containsKey(resize.id()))) {
      learnOfAll();
    }
    Set<ContainerId> named = new HashSet<>();
    for (Resize resize : resizes) {
      Grant grant = held.get(resize.id());
      Fault fault =
          grant == null
              ? Fault.UNKNOWN_CONTAINER
              : grant.version() != resize.version()
                  ? Fault.WRONG_VERSION
                  : named.add(resize.id()) ? request(resize, grant.token()) : Fault.OUTSTANDING;
      if (fault != null) {
        refusedResizes.add(new RefusedResize(resize, fault, grant == null ? -1 : grant.version()));
      }
    }
  }

  /** Makes the next answer of all that has been collected. */
  Answer answer(int responseId) {
    Application application = attempt.application;
    boolean live = attempt.isLive();
    if (live) {
      collect();
    }
    Set<NodeId> newNodes = new HashSet<>();
    int signingId = cluster.keys.signingId();
    if (keyId != signingId) {
      keyId = signingId;
      newNodes.addAll(knownNodes);
    }
    for (Grant grant : granted) {
      if (knownNodes.add(grant.token().nodeId())) {
        newNodes.add(grant.token().nodeId());
      }
    }
    unseen.clear();
    lastAnswered = lastNotice;
    return new Answer(
        responseId,
        application.user,
        application.priority,
        take(granted),
        newNodes,
        take(completed),
        take(resized),
        take(refusedResizes),
        List.copyOf(threatened.values()),
        changedNodes(),
        live ? resource(type -> scheduler.headroom(application.number(), type)) : Resource.NONE,
        scheduler.nodeCount());
  }

  @Override
  public boolean granted(
      long number, ContainerView container, boolean usedHostRow, boolean usedRackRow) {
    AbsoluteAsks.Key key = asks.granted(container.priority(), container.requestId());
    granted.add(hold(container, key == null ? container.requestId() : key.requestId()));
    attempt.askTimer.granted(meters, container);
    Node node = nodes.get(container.node());
    unseen.add(
        new AbsoluteAsks.Unseen(
            key,
            new AbsoluteAsks.Name(container.priority(), container.requestId()),
            node.id.host(),
            new String(node.rack, StandardCharsets.UTF_8),
            usedHostRow,
            usedRackRow));
    return noted(number);
  }

  @Override
  public boolean completed(long number, ContainerView container) {
    ContainerId id = cluster.containerId(container);
    held.remove(id);
    threatened.remove(id);
    completed.add(
        ContainerStatus.builder(id, ContainerState.COMPLETE)
            .exitStatus(container.exitStatus())
            .diagnostics(container.diagnostics())
            .build());
    return noted(number);
  }

  @Override
  public boolean warned(long number, ContainerView container) {
    Grant grant = held.get(cluster.containerId(container));
    if (grant == null && nodes.find(container.node()) != null) {
      grant = hold(container, container.requestId());
    }
    if (grant != null) {
      threatened.put(grant.token().containerId(), grant);
    }
    return noted(number);
  }

  @Override
  public boolean reprieved(long number, ContainerView container) {
    threatened.remove(cluster.containerId(container));
    return noted(number);
  }

  /** The container may have ended since, and its node have gone, so neither is looked up. */
  @Override
  public boolean resized(long number, ContainerView container) {
    Grant before = held.get(cluster.containerId(container));
    if (before != null) {
      ContainerToken old = before.token();
      Grant after =
          hold(container, old.nodeId(), old.requestId(), old.expiry(), before.version() + 1);
      boolean grew =
          IntStream.range(0, cluster.types.count())
              .anyMatch(type -> after.token().amount(type) > old.amount(type));
      resized.add(new Resized(after, grew));
    }
    return noted(number);
  }

  // It learns all this when it calls.

  @Override
  public void hasNews() {}

  @Override
  public void unregistered() {}

  @Override
  public void ended() {}

  /** Containers also come from earlier attempts, and from nodes that return after a restart. */
  private void learnOfAll() {
    scheduler.forEachHeld(
        attempt.application.number(),
        container -> {
          if (!held.containsKey(cluster.containerId(container))) {
            hold(container, container.requestId());
          }
        });
  }

  private @Nullable Fault request(Resize resize, ContainerToken now) {
    ContainerId id = resize.id();
    long[] size;
    try {
      size = cluster.types.amounts(resize.size());
      scheduler.normalize(size, attempt.application.queue);
    } catch (RefusedException | HeddleException e) {
      return Fault.BAD_SIZE;
    }
    if (IntStream.range(0, size.length).anyMatch(type -> size[type] > now.amount(type))
        && IntStream.range(0, size.length).anyMatch(type -> size[type] < now.amount(type))) {
      return Fault.BAD_SIZE;
    }
    try {
      return scheduler.resize(
              id.applicationId().id(), id.attemptId().attempt(), cluster.serial(id), size)
          ? null
          : Fault.UNKNOWN_CONTAINER;
    } catch (RefusedException e) {
      return Fault.OUTSTANDING;
    }
  }

  private Grant hold(ContainerView container, long requestId) {
    NodeId node = nodes.get(container.node()).id;
    return hold(container, node, requestId, clock.wallAt(container.startDeadline()), 0);
  }

  private Grant hold(
      ContainerView container, NodeId node, long requestId, long expiry, int version) {
    long[] size = new long[cluster.types.count()];
    Arrays.setAll(size, container::resource);
    ContainerToken token =
        new ContainerToken(
            cluster.containerId(container),
            node,
            attempt.application.user,
            container.priority(),
            requestId,
            Arrays.stream(size).boxed().toList(),
            false,
            expiry);
    Grant grant = new Grant(token, cluster.types.resource(size), version);
    held.put(token.containerId(), grant);
    return grant;
  }

  /** A node that has missed two heartbeats is no cause to run its finished tasks again. */
  private Map<NodeId, NodeState> changedNodes() {
    List<Node> changed = new ArrayList<>();
    nodeLogPosition = nodes.changes.read(nodeLogPosition, NODES_PER_ANSWER, clock.now(), changed);
    Map<NodeId, NodeState> states = new LinkedHashMap<>();
    for (Node node : changed) {
      if (node.condition != NodeCondition.SUSPECT) {
        states.put(node.id, NodeState.valueOf(node.condition.name()));
      }
    }
    return states;
  }

  private boolean noted(long number) {
    lastNotice = number;
    return true;
  }

  private Resource resource(IntToLongFunction amountOfType) {
    long[] amounts = new long[cluster.types.count()];
    Arrays.setAll(amounts, amountOfType);
    return cluster.types.resource(amounts);
  }

  private static <T> List<T> take(List<T> items) {
    List<T> taken = List.copyOf(items);
    items.clear();
    return taken;
  }
}
