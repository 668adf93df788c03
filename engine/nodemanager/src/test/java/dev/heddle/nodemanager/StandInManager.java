package dev.heddle.nodemanager;

import dev.heddle.protocol.ApplicationId;
import dev.heddle.protocol.AttemptId;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.ContainerStatus;
import dev.heddle.protocol.NodeId;
import dev.heddle.protocol.Resource;
import dev.heddle.protocol.internal.ClusterKeys;
import dev.heddle.runtime.AgentThread;
import dev.heddle.transport.Hub;
import dev.heddle.transport.HubListener;
import dev.heddle.transport.KeyResolver;
import dev.heddle.transport.Message;
import dev.heddle.transport.Peer;
import dev.heddle.transport.SenderId;
import dev.heddle.transport.WireIds;
import dev.heddle.transport.wire.ApplicationFinishedEncoder;
import dev.heddle.transport.wire.ApplicationsHeldDecoder;
import dev.heddle.transport.wire.ContainerFinishedDecoder;
import dev.heddle.transport.wire.ContainerResizedDecoder;
import dev.heddle.transport.wire.ContainerStartedDecoder;
import dev.heddle.transport.wire.EndsDeliveredEncoder;
import dev.heddle.transport.wire.Flag;
import dev.heddle.transport.wire.HeartbeatDecoder;
import dev.heddle.transport.wire.NodeRefusedEncoder;
import dev.heddle.transport.wire.NodeRegisteredEncoder;
import dev.heddle.transport.wire.NodeStatusDecoder;
import dev.heddle.transport.wire.RegisterNodeDecoder;
import dev.heddle.transport.wire.ResizeContainerEncoder;
import dev.heddle.transport.wire.ResyncEncoder;
import dev.heddle.transport.wire.StopContainerEncoder;
import dev.heddle.transport.wire.UnregisterNodeDecoder;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.agrona.ExpandableArrayBuffer;

/** A real hub that records what nodes say, accepts them, and sends the orders that a test gives. */
final class StandInManager implements AgentThread.Agent, HubListener, AutoCloseable {
  /** A node's registration, with each listed container's exit status. */
  record Registration(
      NodeId node, Map<String, Long> resources, Map<ContainerId, Integer> containers) {}

  record Status(boolean healthy, Map<String, Long> resources, String report, String policing) {}

  volatile Status status;
  volatile long memoryInUseMb;
  volatile int millicoresInUse;
  final Set<ApplicationId> held = ConcurrentHashMap.newKeySet();
  final AtomicInteger resizes = new AtomicInteger();
  final Hub hub;
  final List<Registration> registrations = new CopyOnWriteArrayList<>();
  final Set<ContainerId> started = ConcurrentHashMap.newKeySet();
  final Map<ContainerId, ContainerStatus> finished = new ConcurrentHashMap<>();
  final AtomicInteger heartbeats = new AtomicInteger();
  volatile boolean unregistered;
  volatile int heartbeatMillis = 600_000;
  volatile String refusal;
  volatile int epoch;
  volatile Consumer<ContainerId> onFinished = id -> {};

  private final Queue<Runnable> orders = new ConcurrentLinkedQueue<>();
  private final ExpandableArrayBuffer scratch = new ExpandableArrayBuffer();
  private final AgentThread thread;
  private Peer node;

  StandInManager(Hub hub) {
    this.hub = hub;
    thread = AgentThread.start("stand-in", this);
  }

  static KeyResolver keys(ClusterKeys keys) {
    return (sender, keyId) ->
        sender.kind() == SenderId.Kind.NODE
            ? keys.nodeLinkKey(keyId)
            : keys.attemptCredential(keyId, AttemptId.parse(sender.toString())).linkKey();
  }

  static StandInManager listen(int port, ClusterKeys keys) {
    return new StandInManager(
        Hub.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), keys(keys)));
  }

  void stop(ContainerId id, int exitStatus, String reason) {
    order(
        () -> {
          StopContainerEncoder order = new StopContainerEncoder().wrap(scratch, 0);
          WireIds.write(id, order.containerId());
          node.send(order.exitStatus(exitStatus).reason(reason));
        });
  }

  void finish(long clusterTimestamp, int application) {
    order(
        () ->
            node.send(
                new ApplicationFinishedEncoder()
                    .wrap(scratch, 0)
                    .clusterTimestamp(clusterTimestamp)
                    .application(application)));
  }

  void finish(ApplicationId id) {
    finish(id.clusterTimestamp(), id.id());
  }

  void resize(ContainerId id, long memoryMb, long vcores) {
    order(
        () -> {
          ResizeContainerEncoder order = new ResizeContainerEncoder().wrap(scratch, 0);
          WireIds.write(id, order.containerId());
          order.resourcesCount(2).next().amount(memoryMb).next().amount(vcores);
          node.send(order);
        });
  }

  void delivered(ContainerId id) {
    order(
        () -> {
          EndsDeliveredEncoder message = new EndsDeliveredEncoder().wrap(scratch, 0);
          WireIds.write(id, message.containersCount(1).next().containerId());
          node.send(message);
        });
  }

  void resync() {
    order(() -> node.send(new ResyncEncoder().wrap(scratch, 0).reason("it was lost")));
  }

  private void order(Runnable order) {
    orders.add(order);
    hub.wakeup();
  }

  @Override
  public void onMessage(Peer peer, Message message) {
    switch (message.templateId()) {
      case RegisterNodeDecoder.TEMPLATE_ID ->
          register(peer, message.decode(new RegisterNodeDecoder()));
      case HeartbeatDecoder.TEMPLATE_ID -> {
        HeartbeatDecoder beat = message.decode(new HeartbeatDecoder());
        memoryInUseMb = beat.memoryInUseMb();
        millicoresInUse = beat.millicoresInUse();
        heartbeats.incrementAndGet();
      }
      case NodeStatusDecoder.TEMPLATE_ID -> {
        NodeStatusDecoder said = message.decode(new NodeStatusDecoder());
        Map<String, Long> resources = new HashMap<>();
        said.resources().forEach(each -> resources.put(each.name(), each.amount()));
        status =
            new Status(said.healthy() == Flag.YES, resources, said.healthReport(), said.policing());
      }
      case ApplicationsHeldDecoder.TEMPLATE_ID ->
          message
              .decode(new ApplicationsHeldDecoder())
              .applications()
              .forEach(
                  each -> held.add(new ApplicationId(each.clusterTimestamp(), each.application())));
      case ContainerResizedDecoder.TEMPLATE_ID -> resizes.incrementAndGet();
      case UnregisterNodeDecoder.TEMPLATE_ID -> unregistered = true;
      case ContainerStartedDecoder.TEMPLATE_ID ->
          started.add(WireIds.read(message.decode(new ContainerStartedDecoder()).containerId()));
      case ContainerFinishedDecoder.TEMPLATE_ID -> {
        ContainerFinishedDecoder end = message.decode(new ContainerFinishedDecoder());
        ContainerId id = WireIds.read(end.containerId());
        finished.put(id, ContainerStatus.completed(id, end.exitStatus(), end.diagnostics()));
        onFinished.accept(id);
      }
      default -> throw new AssertionError("unexpected message " + message.templateId());
    }
  }

  private void register(Peer peer, RegisterNodeDecoder message) {
    node = peer;
    Map<String, Long> resources = new HashMap<>();
    for (RegisterNodeDecoder.ResourcesDecoder resource : message.resources()) {
      long amount = resource.amount();
      resources.put(resource.name(), amount);
    }
    Map<ContainerId, Integer> containers = new HashMap<>();
    for (RegisterNodeDecoder.ContainersDecoder container : message.containers()) {
      ContainerId id = WireIds.read(container.containerId());
      containers.put(id, container.exitStatus());
      container.skipToken();
      String diagnostics = container.diagnostics();
      if (container.finished() == Flag.YES) {
        finished.put(id, ContainerStatus.completed(id, container.exitStatus(), diagnostics));
      }
    }
    if (refusal != null) {
      peer.send(new NodeRefusedEncoder().wrap(scratch, 0).reason(refusal));
    } else {
      NodeRegisteredEncoder answer =
          new NodeRegisteredEncoder()
              .wrap(scratch, 0)
              .clusterTimestamp(NodeFixture.ATTEMPT.applicationId().clusterTimestamp())
              .epoch(epoch)
              .heartbeatIntervalMillis(heartbeatMillis)
              .clockMillis(System.currentTimeMillis());
      answer
          .resourceTypesCount(3)
          .next()
          .name(Resource.MEMORY)
          .next()
          .name(Resource.VCORES)
          .next()
          .name("gpu");
      peer.send(answer);
    }
    registrations.add(
        new Registration(new NodeId(message.host(), message.httpPort()), resources, containers));
  }

  @Override
  public void onPeer(Peer peer, Peer replaced) {}

  @Override
  public void onWritable(Peer peer) {}

  @Override
  public int doWork() {
    for (Runnable order = orders.poll(); order != null; order = orders.poll()) {
      order.run();
    }
    return hub.poll(this) + hub.flush();
  }

  @Override
  public void idle() {
    hub.idle(20);
  }

  @Override
  public void wakeup() {
    hub.wakeup();
  }

  @Override
  public void onClose() {
    hub.close();
  }

  @Override
  public void close() {
    thread.close();
  }
}
