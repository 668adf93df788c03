package dev.heddle.bench.fabric;

import dev.heddle.protocol.Resource;
import dev.heddle.transport.Crowd;
import dev.heddle.transport.LinkListener;
import dev.heddle.transport.LinkStatus;
import dev.heddle.transport.Message;
import dev.heddle.transport.SenderId;
import dev.heddle.transport.SenderKey;
import dev.heddle.transport.wire.ApplicationFinishedDecoder;
import dev.heddle.transport.wire.ApplicationsHeldEncoder;
import dev.heddle.transport.wire.ClockReadingDecoder;
import dev.heddle.transport.wire.ContainerFinishedEncoder;
import dev.heddle.transport.wire.ContainerIdDecoder;
import dev.heddle.transport.wire.ContainerStartedEncoder;
import dev.heddle.transport.wire.EndsDeliveredDecoder;
import dev.heddle.transport.wire.Flag;
import dev.heddle.transport.wire.HeartbeatEncoder;
import dev.heddle.transport.wire.NodeRefusedDecoder;
import dev.heddle.transport.wire.NodeRegisteredDecoder;
import dev.heddle.transport.wire.NodeStatusEncoder;
import dev.heddle.transport.wire.RegisterNodeEncoder;
import dev.heddle.transport.wire.ResyncDecoder;
import dev.heddle.transport.wire.StopContainerDecoder;
import dev.heddle.transport.wire.UnregisterNodeEncoder;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Random;
import org.agrona.collections.IntHashSet;
import org.agrona.sbe.MessageEncoderFlyweight;

/** Says to the ResourceManager what NodeManagers would, and runs nothing. */
final class SimulatedNodes {
  /** The most events of a kind in one turn, so that a grant does not wait long to be read. */
  private static final int SLICE = 16;

  /** The same when the generator has fallen behind, and a turn's own cost matters more. */
  private static final int CATCH_UP_SLICE = 128;

  private static final long BEHIND_NANOS = 3_000_000;
  private static final int MOST_JOINING = 1000;

  private final Stage stage;
  private final Fleet fleet;
  private final Tally tally;
  private final InetSocketAddress relay;
  private final Crowd.Sender[] links;
  private final BitSet registered = new BitSet();

  /** The order of heartbeats, which in a real cluster has nothing to do with that of joining. */
  private final int[] beatOrder;

  private final Ticker beats = new Ticker();
  private final HeartbeatEncoder heartbeat = new HeartbeatEncoder();
  private final ContainerStartedEncoder started = new ContainerStartedEncoder();
  private final ContainerFinishedEncoder finished = new ContainerFinishedEncoder();
  private final EndsDeliveredDecoder delivered = new EndsDeliveredDecoder();
  private final Containers.Visitor reportStart = this::reportStart;
  private final Containers.Visitor reportEnd = this::reportEnd;

  private final Containers.Visitor beat = (place, id) -> beat(Containers.node(place));
  private final long[] places = new long[CATCH_UP_SLICE];
  private final long[] ids = new long[CATCH_UP_SLICE];

  /** Keeps the compiler from dropping the reads that fetch links ahead. */
  @SuppressWarnings("UnusedVariable")
  private long touched;

  private Containers.Index listing;
  private boolean restartExpected;
  private boolean leaving;
  private int joined;
  private int welcomed;
  private int nextBeat;
  private String trouble = "";

  SimulatedNodes(Stage stage, InetSocketAddress relay) {
    this.stage = stage;
    this.relay = relay;
    fleet = stage.fleet;
    tally = stage.tally;
    links = new Crowd.Sender[fleet.nodes()];
    listing = stage.containers.byNode(links.length);
    Integer[] order = new Integer[links.length];
    Arrays.setAll(order, node -> node);
    Collections.shuffle(Arrays.asList(order), new Random(1));
    beatOrder = Arrays.stream(order).mapToInt(Integer::intValue).toArray();

    beats.setRate(links.length, System.nanoTime());
  }

  /** How many the latest ResourceManager has taken. */
  int registered() {
    return welcomed;
  }

  /** The last that a link said of why it does not work. */
  String trouble() {
    return trouble;
  }

  /** No container may start or end until all have registered again. */
  void expectRestart() {
    restartExpected = true;
    welcomed = 0;
    listing = stage.containers.byNode(links.length);
  }

  void leave() {
    leaving = true;
    registered.stream()
        .forEach(node -> send(node, new UnregisterNodeEncoder().wrap(stage.buffer, 0)));
    registered.clear();
  }

  int work() {
    long now = stage.nowNanos;
    Containers containers = stage.containers;
    boolean behind = beats.isDue(now - BEHIND_NANOS) || containers.hasStart(now - BEHIND_NANOS);
    int slice = behind ? CATCH_UP_SLICE : SLICE;
    int count = 0;
    for (; count < slice && beats.isDue(now); count++) {
      beats.take();
      places[count] = Containers.placeOn(beatOrder[nextBeat]);
      nextBeat = (nextBeat + 1) % links.length;
    }
    int done = tell(count, beat);
    count = leaving ? 0 : containers.start(now, slice, places, ids);
    done += tell(count, reportStart);
    count = containers.end(Math.min(count, containers.running() - fleet.containers()), places, ids);
    done += tell(count, reportEnd);
    for (; done < 4 * slice && joined < links.length && joined - welcomed < MOST_JOINING; done++) {
      join(joined++);
    }
    return done;
  }

  /** Fetches the links first, in a loop so short that the cache misses overlap. */
  private int tell(int count, Containers.Visitor event) {
    long sum = 0;
    for (int i = 0; i < count; i++) {
      Crowd.Sender link = links[Containers.node(places[i])];
      sum += link == null ? 0 : link.touch();
    }
    touched += sum;
    for (int i = 0; i < count; i++) {
      event.visit(places[i], ids[i]);
    }
    return count;
  }

  private void join(int node) {
    SenderId id = SenderId.node(Fleet.host(node), Fleet.PORT);
    int keyId = stage.keys.signingId();
    SenderKey key = new SenderKey(id, keyId, stage.keys.nodeLinkKey(keyId));
    links[node] =
        fleet.isRelayed(node)
            ? stage.crowd.joinRelay(relay, key, new Listener(node))
            : stage.crowd.joinSession(node % fleet.sessions(), key, new Listener(node));
    register(node);
  }

  private void register(int node) {
    long memory = (long) fleet.slots() * Fleet.CONTAINER_MB;
    NodeStatusEncoder status = new NodeStatusEncoder().wrap(stage.buffer, 0).healthy(Flag.YES);
    var offered = status.resourcesCount(2);
    offered.next().amount(memory).name(Resource.MEMORY);
    offered.next().amount(fleet.slots()).name(Resource.VCORES);
    send(node, status.healthReport("").policing("simulated"));

    RegisterNodeEncoder message = new RegisterNodeEncoder().wrap(stage.buffer, 0);
    message.httpPort(Fleet.PORT).clockMillis(System.currentTimeMillis());
    var resources = message.resourcesCount(2);
    resources.next().amount(memory).name(Resource.MEMORY);
    resources.next().amount(fleet.slots()).name(Resource.VCORES);
    var listed = message.containersCount(listing.size(node));
    byte[] tokens = stage.containers.tokens;
    listing.forEach(
        node,
        (place, id) -> {
          int token = Containers.tokenOffset(place);
          stage.write(place, id, listed.next().containerId());
          listed.finished(Flag.NO).exitStatus(0).memoryMb(Fleet.CONTAINER_MB).vcores(1);
          listed.putToken(tokens, token, tokens[token - 1]).putDiagnostics(tokens, 0, 0);
        });
    send(node, message.host(Fleet.host(node)).label(""));
  }

  private void listApplications(int node) {
    IntHashSet applications = new IntHashSet();
    listing.forEach(node, (place, id) -> applications.add(stage.application(place)));
    if (!applications.isEmpty()) {
      ApplicationsHeldEncoder message = new ApplicationsHeldEncoder().wrap(stage.buffer, 0);
      var held = message.applicationsCount(applications.size());
      applications.forEachInt(
          number -> held.next().clusterTimestamp(stage.clusterTimestamp).application(number));
      send(node, message);
    }
  }

  private void beat(int node) {
    if (registered.get(node)) {
      heartbeat.wrap(stage.buffer, 0).clockMillis(System.currentTimeMillis());
      send(node, heartbeat.memoryInUseMb(700L * stage.load[node]).millicoresInUse(900));
    }
  }

  private void reportStart(long place, long id) {
    stage.write(place, id, started.wrap(stage.buffer, 0).containerId());
    send(Containers.node(place), started);
    tally.started++;
  }

  private void reportEnd(long place, long id) {
    int node = Containers.node(place);
    stage.write(place, id, finished.wrap(stage.buffer, 0).containerId());
    finished.exitStatus(0).fenced(Flag.NO).putDiagnostics(stage.containers.tokens, 0, 0);
    send(node, finished);
    stage.load[node]--;
    tally.finished++;
    long fingerprint = Tally.fingerprint(stage.application(place), id);
    tally.finishedLessCompleted += fingerprint;
    tally.finishedLessDelivered += fingerprint;
  }

  private void send(int node, MessageEncoderFlyweight message) {
    Stage.check(links[node].send(message), "the ResourceManager has stopped reading a node");
  }

  private final class Listener implements LinkListener {
    private final int node;

    Listener(int node) {
      this.node = node;
    }

    @Override
    public void onMessage(Message message) {
      switch (message.templateId()) {
        case EndsDeliveredDecoder.TEMPLATE_ID -> {
          for (var end : message.decode(delivered).containers()) {
            ContainerIdDecoder id = end.containerId();
            tally.endsDelivered++;
            tally.finishedLessDelivered -= Tally.fingerprint(id.application(), Stage.idOf(id));
          }
        }
        case NodeRegisteredDecoder.TEMPLATE_ID -> {
          int interval = message.decode(new NodeRegisteredDecoder()).heartbeatIntervalMillis();
          Stage.check(interval == 1000, "the ResourceManager must want a heartbeat each second");
          registered.set(node);
          welcomed++;
          listApplications(node);
        }
        case ApplicationFinishedDecoder.TEMPLATE_ID, ClockReadingDecoder.TEMPLATE_ID -> {}
        case NodeRefusedDecoder.TEMPLATE_ID ->
            fail("is refused", message.decode(new NodeRefusedDecoder()).reason());
        case ResyncDecoder.TEMPLATE_ID ->
            fail("is given up", message.decode(new ResyncDecoder()).reason());
        case StopContainerDecoder.TEMPLATE_ID ->
            fail("must stop a container", message.decode(new StopContainerDecoder()).reason());
        default -> fail("has an unexpected message", "type " + message.templateId());
      }
    }

    @Override
    public void onReset() {
      if (restartExpected) {
        registered.clear(node);
        register(node);
      } else {
        fail("is forgotten", "the ResourceManager has restarted, or has dropped it");
      }
    }

    @Override
    public void onStatus(LinkStatus status) {
      switch (status.state()) {
        case KEY_REFUSED, VERSION_MISMATCH -> fail("cannot connect", status.detail());
        case UNREACHABLE -> trouble = status.detail();
        default -> {}
      }
    }

    private void fail(String what, String why) {
      Stage.check(leaving, "node " + Fleet.host(node) + " " + what + ": " + why);
    }
  }
}
