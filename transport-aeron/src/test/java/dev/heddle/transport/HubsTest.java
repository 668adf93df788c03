package dev.heddle.transport;

import static dev.heddle.transport.Rig.ANY_PORT;
import static dev.heddle.transport.Rig.PATIENCE;
import static dev.heddle.transport.Rig.eventually;
import static dev.heddle.transport.Rig.until;
import static dev.heddle.transport.Samples.KEYS;
import static dev.heddle.transport.Samples.NODE;
import static dev.heddle.transport.Samples.keyOf;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.transport.Rig.Manager;
import dev.heddle.transport.Rig.Master;
import dev.heddle.transport.Rig.Node;
import io.aeron.protocol.SetupFlyweight;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiPredicate;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Hubs that take over from one another, and a hub that is crowded. */
class HubsTest {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void sendersFollowWhicheverHubListens() throws Exception {
    List<InetSocketAddress> hubs = new ArrayList<>();
    List<InetSocketAddress> relays = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      try (Hub hub = Hub.listen(ANY_PORT, KEYS)) {
        hubs.add(hub.address());
        relays.add(hub.openRelay(ANY_PORT));
      }
    }
    Manager leader = lead(hubs.get(1), relays.get(1));
    Node node = rig.node(NODE, Uplink.connect(hubs, keyOf(NODE)), ANY_PORT);
    SenderId id = Samples.master(2);
    Recorder heard = new Recorder();
    List<Master> masters =
        List.of(
            rig.master(node.relay(), 1),
            new Master(id, rig.own(RelayLink.connect(relays, keyOf(id), heard, PATIENCE)), heard));
    int round = 0;
    for (int next : List.of(0, 2, 1, 1)) {
      int number = round++;
      node.send(number, 10);
      masters.forEach(master -> master.send(number));
      until(() -> node.heard().fromHub().contains(number));
      masters.forEach(master -> until(() -> master.heard().fromHub().contains(number)));
      assertThat(leader.heard().from(NODE)).containsExactly(number);

      leader.loop().close();
      leader = lead(hubs.get(next), relays.get(next));
      until(() -> node.heard().resets.get() > number);
      masters.forEach(master -> until(() -> master.heard().resets.get() > number));
    }
  }

  @Test
  void sessionsWithNoKeyCannotKeepANodeOut() throws Exception {
    Manager manager = rig.manager(new Recorder.Echo());
    DatagramChannel stranger = rig.own(DatagramChannel.open().bind(ANY_PORT));
    ByteBuffer datagram = ByteBuffer.allocate(SetupFlyweight.HEADER_LENGTH);
    SetupFlyweight setup = new SetupFlyweight(datagram).streamId(AeronEndpoint.STREAM);
    setup.termLength(64 << 10).mtuLength(1408);
    setup.headerType(SetupFlyweight.HDR_TYPE_SETUP).frameLength(SetupFlyweight.HEADER_LENGTH);
    for (int session = 0; session < 300; session++) {
      setup.sessionId(session);
      stranger.send(datagram.clear(), manager.hub().address());
    }
    until(() -> sessions(manager) >= Admissions.MAX_STRANGERS);
    until(() -> manager.hub().rejected(Rejection.OVER_LIMIT) > 0);
    assertThat(sessions(manager)).isEqualTo(Admissions.MAX_STRANGERS);

    Node node = rig.node(manager, NODE);
    node.send(0, 10);
    eventually(() -> assertThat(node.heard().fromHub()).containsExactly(0));
  }

  @Test
  void onlyAnIntroductionOfThatSessionByANodeSkipsTheQueue() {
    Workspace workspace = new Workspace();
    Admissions admissions = new Admissions(KEYS, session -> true);
    UnsafeBuffer datagram =
        new UnsafeBuffer(new byte[SetupFlyweight.HEADER_LENGTH + Frame.MIN_BYTES]);
    for (int session = 0; session < Admissions.MAX_STRANGERS; session++) {
      assertThat(admissions.admit(session, datagram, datagram.capacity())).isTrue();
    }
    BiPredicate<SenderKey, Integer> admits =
        (key, named) -> {
          SenderProtocol sender = new SenderProtocol(workspace, key, "the hub", 0);
          Frame frame = sender.introduce(new Frame(Frame.MIN_BYTES), named);
          datagram.putBytes(SetupFlyweight.HEADER_LENGTH, frame.bytes);
          return admissions.admit(-77, datagram, datagram.capacity());
        };
    assertThat(admits.test(keyOf(NODE), -77)).isTrue();
    assertThat(admits.test(keyOf(NODE), 78)).isFalse();
    assertThat(admits.test(keyOf(Samples.master(1)), -77)).isFalse();
    int keyId = keyOf(NODE).keyId.getAsInt();
    assertThat(admits.test(new SenderKey(NODE, keyId, new byte[32]), -77)).isFalse();
  }

  /** Time is counted in the flood's messages, so a slow machine does not matter. */
  @Test
  void floodingMastersDoNotStarveANodesHeartbeats() throws Exception {
    AtomicLong flooded = new AtomicLong();
    BlockingQueue<Long> arrivals = new LinkedBlockingQueue<>();
    Hub hub = Hub.listen(ANY_PORT, KEYS);
    InetSocketAddress hubRelay = hub.openRelay(ANY_PORT);
    Manager manager =
        rig.manager(
            hub,
            new Recorder() {
              @Override
              public void onMessage(Peer peer, Message message) {
                if (peer.id().equals(NODE)) {
                  arrivals.add(flooded.get());
                } else {
                  flooded.incrementAndGet();
                  // The hub is the bottleneck, as it is when a flood matters.
                  LockSupport.parkNanos(2_000_000);
                }
              }
            });
    Node node = rig.node(manager, NODE);
    List<Master> masters = List.of(rig.master(node.relay(), 1), rig.master(hubRelay, 2));
    List<Long> waits = new ArrayList<>();
    for (int beat = 0; beat < 9; beat++) {
      int queued = 0;
      for (Master master : masters) {
        while (master.link().send(Samples.from(master.id(), queued++, 2000))) {
          // Until its backlog is full.
        }
      }
      node.send(beat, 10);
      long sent = flooded.get();
      waits.add(arrivals.poll(PATIENCE.toSeconds(), SECONDS) - sent);
    }
    Collections.sort(waits);
    // The two backlogs hold 260 messages. A heartbeat waits only for those that are in flight.
    assertThat(waits.get(waits.size() / 2)).as("%s", waits).isLessThan(100);
    assertThat(flooded).hasPositiveValue();
  }

  private Manager lead(InetSocketAddress address, InetSocketAddress relay) {
    Hub hub = Hub.listen(address, KEYS);
    hub.openRelay(relay);
    return rig.manager(hub, new Recorder.Echo());
  }

  private static int sessions(Manager manager) {
    return manager.loop().call(() -> ((AeronHub) manager.hub()).sessionCount());
  }
}
