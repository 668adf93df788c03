package dev.heddle.resourcemanager;

import dev.heddle.config.Printable;
import dev.heddle.config.SchedulerSettings;
import dev.heddle.core.ContainerView;
import dev.heddle.core.RefusedException;
import dev.heddle.core.Scheduler;
import dev.heddle.core.StopReason;
import dev.heddle.protocol.ContainerId;
import dev.heddle.protocol.NodeId;
import dev.heddle.transport.Message;
import dev.heddle.transport.Peer;
import dev.heddle.transport.SenderId;
import dev.heddle.transport.WireIds;
import dev.heddle.transport.wire.ApplicationFinishedEncoder;
import dev.heddle.transport.wire.ApplicationsHeldDecoder;
import dev.heddle.transport.wire.ClockReadingEncoder;
import dev.heddle.transport.wire.ContainerFinishedDecoder;
import dev.heddle.transport.wire.ContainerIdDecoder;
import dev.heddle.transport.wire.ContainerResizedDecoder;
import dev.heddle.transport.wire.ContainerStartedDecoder;
import dev.heddle.transport.wire.HeartbeatDecoder;
import dev.heddle.transport.wire.NodeRefusedEncoder;
import dev.heddle.transport.wire.NodeRegisteredEncoder;
import dev.heddle.transport.wire.NodeStatusDecoder;
import dev.heddle.transport.wire.RegisterNodeDecoder;
import dev.heddle.transport.wire.ResizeContainerEncoder;
import dev.heddle.transport.wire.ResyncEncoder;
import dev.heddle.transport.wire.StopContainerEncoder;
import dev.heddle.transport.wire.UnregisterNodeDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.agrona.ExpandableArrayBuffer;
import org.agrona.MutableDirectBuffer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Reads and writes the messages between the ResourceManager and NodeManagers. */
final class NodeProtocol {
  private static final Logger log = LoggerFactory.getLogger(NodeProtocol.class);
  private static final int IGNORED_NAMES_SHOWN = 10;
  private static final long CLOCK_DRIFT_MILLIS = 5000;

  final NodeReports reports;

  private final DeliveredEnds delivered;
  private final Cluster cluster;
  private final Scheduler scheduler;
  private final Clock clock;
  private final Agenda agenda;
  private final Meters meters;
  private final Feed feed;
  private final int heartbeatInterval;
  private final Nodes nodes;
  private final Racks racks;
  private final Applications applications;
  private final Recovery recovery;

  private final HeartbeatDecoder heartbeat = new HeartbeatDecoder();
  private final Map<StopReason, byte[]> stopReasons = new EnumMap<>(StopReason.class);
  private final MutableDirectBuffer buffer = new ExpandableArrayBuffer(1024);
  private final RegisterNodeDecoder register = new RegisterNodeDecoder();
  private final ContainerStartedDecoder started = new ContainerStartedDecoder();
  private final ContainerFinishedDecoder finished = new ContainerFinishedDecoder();
  private final StopContainerEncoder stop = new StopContainerEncoder();
  private final ApplicationFinishedEncoder applicationFinished = new ApplicationFinishedEncoder();

  NodeProtocol(
      Context context,
      Nodes nodes,
      Racks racks,
      Applications applications,
      Recovery recovery,
      DeliveredEnds delivered) {
    this.delivered = delivered;
    reports = new NodeReports(context, nodes, recovery);
    this.recovery = recovery;
    this.applications = applications;
    this.racks = racks;
    this.cluster = context.cluster();
    this.scheduler = context.scheduler();
    this.clock = context.clock();
    this.agenda = context.agenda();
    this.meters = context.meters();
    this.feed = context.feed();
    this.heartbeatInterval = context.settings().nodeHeartbeat();
    this.nodes = nodes;
    for (StopReason reason : StopReason.values()) {
      stopReasons.put(reason, reason.diagnostics().getBytes(StandardCharsets.UTF_8));
    }
  }

  NodeLink open(Peer peer) {
    return new NodeLink(peer, agenda, meters, this);
  }

  void receive(NodeLink link, Message message) {
    boolean member = link.handle != Scheduler.NONE;
    int type = message.templateId();
    if (member && type == ContainerStartedDecoder.TEMPLATE_ID) {
      noteLife(link);
      reports.started(link.handle, message.decode(started).containerId());
    } else if (member && type == ContainerFinishedDecoder.TEMPLATE_ID) {
      noteLife(link);
      reports.finished(link.handle, message.decode(finished));
    } else if (member && type == HeartbeatDecoder.TEMPLATE_ID) {
      heartbeat(link, message.decode(heartbeat));
    } else {
      reports.apply();
      receiveRare(link, message);
    }
  }

  /** Any message shows life, and a heartbeat may be queued behind many. */
  private void noteLife(NodeLink link) {
    if (clock.now() - link.heardAt >= heartbeatInterval) {
      hear(link);
    }
  }

  private void hear(NodeLink link) {
    link.heardAt = clock.now();
    scheduler.heartbeat(link.handle);
  }

  private void receiveRare(NodeLink link, Message message) {
    int type = message.templateId();
    if (type == RegisterNodeDecoder.TEMPLATE_ID) {
      register(link, message.decode(register));
      return;
    }
    Node node = link.member();
    if (type == NodeStatusDecoder.TEMPLATE_ID) {
      link.health = new NodeHealth(message.decode(new NodeStatusDecoder()), cluster.types);
      if (node != null) {
        nodes.setHealth(node, link.health);
      }
      return;
    }
    if (node == null) {
      if (!link.told && type != UnregisterNodeDecoder.TEMPLATE_ID) {
        resync(link, "the ResourceManager does not know this node");
      }
      return;
    }
    noteLife(link);
    switch (type) {
      case ApplicationsHeldDecoder.TEMPLATE_ID ->
          held(node, message.decode(new ApplicationsHeldDecoder()));
      case ContainerResizedDecoder.TEMPLATE_ID ->
          resized(node, message.decode(new ContainerResizedDecoder()).containerId());
      case UnregisterNodeDecoder.TEMPLATE_ID -> {
        nodes.unregister(node);
        link.told = true;
        link.dropIfUnused();
      }
      default -> throw new IllegalStateException("the hub let a node send message type " + type);
    }
  }

  void drain(NodeLink link) {
    Node node = link.member();
    if (node != null) {
      scheduler.drainOrders(node.handle, link);
    }
  }

  void stop(NodeLink link, ContainerView container, StopReason reason) {
    byte[] text = Objects.requireNonNull(stopReasons.get(reason));
    cluster.write(container, stop.wrap(buffer, 0).containerId());
    link.send(stop.exitStatus(reason.exitStatus()).putReason(text, 0, text.length));
  }

  void resize(NodeLink link, ContainerView container, long[] size) {
    ResizeContainerEncoder order = new ResizeContainerEncoder().wrap(buffer, 0);
    cluster.write(container, order.containerId());
    var amounts = order.resourcesCount(size.length);
    for (long amount : size) {
      amounts.next().amount(amount);
    }
    link.send(order);
  }

  void stopUnknown(NodeLink link, ContainerId id, int exitStatus, String reason) {
    WireIds.write(id, stop.wrap(buffer, 0).containerId());
    link.send(stop.exitStatus(exitStatus).reason(reason));
  }

  void applicationFinished(NodeLink link, int application) {
    applicationFinished.wrap(buffer, 0).clusterTimestamp(cluster.timestamp);
    link.sendUnhurried(applicationFinished.application(application));
  }

  void resync(NodeLink link, String reason) {
    link.told = true;
    link.send(new ResyncEncoder().wrap(buffer, 0).reason(reason));
  }

  void refuse(NodeLink link, String reason) {
    log.warn("A node is refused: {}", Printable.line(reason));
    link.told = true;
    link.send(new NodeRefusedEncoder().wrap(buffer, 0).reason(reason));
  }

  void expel(NodeLink link) {
    Node node = link.member();
    if (node != null) {
      log.warn("Node {} is cut off, because it takes no messages", node.id);
      nodes.expel(node);
    }
  }

  private void register(NodeLink link, RegisterNodeDecoder message) {
    long[] capacity = new long[cluster.types.count()];
    List<String> ignored = new ArrayList<>();
    for (RegisterNodeDecoder.ResourcesDecoder resource : message.resources()) {
      long amount = resource.amount();
      String name = resource.name();
      int type = cluster.types.names().indexOf(name);
      if (type >= 0) {
        capacity[type] = amount;
      } else if (ignored.size() < IGNORED_NAMES_SHOWN) {
        ignored.add(Printable.quote(name));
      }
    }
    NodeListing listing;
    long skew = message.clockMillis() - clock.wall();
    NodeId id;
    try {
      listing = new NodeListing(message.containers(), cluster);
      id = identify(link.peer.id(), message.host(), message.httpPort());
    } catch (IllegalArgumentException e) {
      refuse(link, String.valueOf(e.getMessage()));
      return;
    }
    String label = message.label();
    Node known = nodes.find(id);
    // A start may be on its way, so a grant must stay good: its task would otherwise run twice.
    if (known != null
        && !known.awaited
        && known.label.equals(label)
        && (!listing.isEmpty() || scheduler.awaitsStarts(known.handle))) {
      link.registrations++;
      rejoin(link, known, listing, skew);
      return;
    }
    int registration = ++link.registrations;
    // Whatever it says before it has its answer is no reason to make it start again.
    link.told = true;
    racks.find(
        id.host(),
        rack -> {
          if (link.peer.isOpen() && link.registrations == registration) {
            join(link, id, rack, label, capacity, ignored, listing, skew);
          }
        });
  }

  private void join(
      NodeLink link,
      NodeId id,
      String rack,
      String label,
      long[] capacity,
      List<String> ignored,
      NodeListing listing,
      long skew) {
    Node earlier = nodes.find(id);
    Node awaited = earlier != null && earlier.awaited ? earlier : null;
    if (awaited == null && listing.running() > 0) {
      // A new incarnation has been granted nothing, and its room is not free until they are gone.
      log.warn(
          "Node {} runs {} unknown containers, and is told to kill them", id, listing.running());
      resync(link, "the ResourceManager does not know the containers that the node runs");
      return;
    }
    Node node;
    try {
      node = nodes.register(id, rack, label, capacity, link);
    } catch (RefusedException e) {
      refuse(link, id + " cannot join: " + e.getMessage());
      return;
    }
    link.setMember(node);
    link.told = false;
    log.atLevel(awaited == null ? Level.INFO : Level.DEBUG)
        .log("Node {} registered in {}, with {}", id, rack, node.capacity);
    if (!ignored.isEmpty()) {
      String key = SchedulerSettings.RESOURCE_TYPES.key();
      log.warn("Node {} offers {}, which are ignored because {} lacks them", id, ignored, key);
    }
    link.heardAt = clock.now();
    welcome(link, node, skew);
    if (awaited != null) {
      reports.stopStrays(node, recovery.welcomeBack(awaited, node, listing));
    }
  }

  /** The same node on a new link, which keeps the containers that it still has. */
  private void rejoin(NodeLink link, Node node, NodeListing listing, long skew) {
    log.info("Node {} is back, with {} containers running", node.id, listing.running());
    node.link.setMember(null);
    node.link = link;
    link.setMember(node);
    link.told = false;
    hear(link);
    welcome(link, node, skew);
    node.strays.clear();
    reports.stopStrays(node, listing.reconcile(scheduler, node.handle));
    recovery.inquireAgain(node);
    drain(link);
  }

  private void welcome(NodeLink link, Node node, long skew) {
    if (link.health != null) {
      nodes.setHealth(node, link.health);
    }
    link.skewMillis = skew;
    feed.heartbeat(node.handle, clock.wall(), skew, 0, 0);
    link.send(registered());
  }

  private void heartbeat(NodeLink link, HeartbeatDecoder message) {
    hear(link);
    meters.heartbeats.increment();
    long now = clock.wall();
    long skew = message.clockMillis() - now;
    feed.heartbeat(link.handle, now, skew, message.memoryInUseMb(), message.millicoresInUse());
    delivered.send(link.handle, link);
    // The node judges tokens by this clock, which it knows only as an offset from its own.
    if (Math.abs((double) skew - link.skewMillis) > CLOCK_DRIFT_MILLIS) {
      link.skewMillis = skew;
      link.send(new ClockReadingEncoder().wrap(buffer, 0).clockMillis(now));
    }
  }

  private void held(Node node, ApplicationsHeldDecoder message) {
    for (ApplicationsHeldDecoder.ApplicationsDecoder held : message.applications()) {
      Application live =
          held.clusterTimestamp() == cluster.timestamp
              ? applications.find(held.application())
              : null;
      if (live == null) {
        applicationFinished.wrap(buffer, 0).clusterTimestamp(held.clusterTimestamp());
        node.link.send(applicationFinished.application(held.application()));
      } else {
        live.nodes.add(node.handle);
      }
    }
  }

  private static NodeId identify(SenderId sender, String host, int port) {
    NodeId id = new NodeId(host, port);
    SenderId expected = SenderId.node(host, port);
    if (expected.high() != sender.high() || expected.low() != sender.low()) {
      throw new IllegalArgumentException("the link was opened for another node than " + id);
    }
    return id;
  }

  private NodeRegisteredEncoder registered() {
    NodeRegisteredEncoder message =
        new NodeRegisteredEncoder()
            .wrap(buffer, 0)
            .clusterTimestamp(cluster.timestamp)
            .epoch(cluster.epoch)
            .heartbeatIntervalMillis(heartbeatInterval)
            .clockMillis(clock.wall());
    var types = message.resourceTypesCount(cluster.types.count());
    cluster.types.names().forEach(name -> types.next().name(name));
    return message;
  }

  private void resized(Node node, ContainerIdDecoder id) {
    if (cluster.owns(id)) {
      scheduler.containerResized(node.handle, id.application(), id.attempt(), cluster.serial(id));
    }
  }
}
