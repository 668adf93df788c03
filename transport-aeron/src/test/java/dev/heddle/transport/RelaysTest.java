package dev.heddle.transport;

import static dev.heddle.transport.Rig.ANY_PORT;
import static dev.heddle.transport.Rig.eventually;
import static dev.heddle.transport.Rig.until;
import static dev.heddle.transport.Samples.KEYS;
import static dev.heddle.transport.Samples.NODE;
import static dev.heddle.transport.Samples.keyOf;
import static dev.heddle.transport.Samples.numbersBelow;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.transport.Rig.Manager;
import dev.heddle.transport.Rig.Master;
import dev.heddle.transport.Rig.Node;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Nodes that reach the hub by TCP, through a relay daemon or the hub's own relay. */
class RelaysTest {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void aNodeAndItsMasterLoseNothingWithTheirRelay() {
    Manager manager = rig.manager(new Recorder.Echo());
    List<Node> relays = List.of(rig.node(manager, id("a")), rig.node(manager, id("b")));
    Node node = node(NODE, List.of(), relays.stream().map(Node::relay).toList());
    Master master = rig.master(node.relay(), 1);

    for (int number = 0; number < 200; number++) {
      assertThat(node.send(number, 500) && master.send(number)).isTrue();
      if (number == 100) {
        int used = relays.get(0).uplink().relayLoad().connections() == 1 ? 0 : 1;
        assertThat(relays.get(1 - used).uplink().relayLoad()).isEqualTo(new RelayLoad(0, 0));
        relays.get(used).loop().close();
      }
    }

    eventually(() -> assertThat(node.heard().fromHub()).isEqualTo(numbersBelow(200)));
    eventually(() -> assertThat(master.heard().fromHub()).isEqualTo(numbersBelow(200)));
    assertThat(node.heard().resets).hasValue(0);
    assertThat(master.heard().resets).hasValue(0);
  }

  @Test
  void aNodeLeavesARelayThatSaysNothing() throws Exception {
    Manager manager = rig.manager(new Recorder.Echo());
    ServerSocket mute = rig.own(new ServerSocket(0, 1, ANY_PORT.getAddress()));
    List<InetSocketAddress> relays =
        new ArrayList<>(
            List.of(
                (InetSocketAddress) mute.getLocalSocketAddress(),
                rig.node(manager, id("relay")).relay()));
    // The node shuffles them. Two are swapped or not, so the same shuffle undoes this one.
    Collections.shuffle(relays, new Random(NODE.high()));

    Node node = node(NODE, List.of(), relays);
    node.send(0, 10);

    mute.setSoTimeout((int) Rig.PATIENCE.toMillis());
    rig.own(mute.accept());
    eventually(() -> assertThat(node.heard().fromHub()).containsExactly(0));
  }

  @Test
  void pastTheSessionLimitAMasterIsHeardThroughThreeRelays() {
    Hub hub = Hub.listen(ANY_PORT, KEYS, 1);
    List<InetSocketAddress> ownRelay = List.of(hub.openRelay(ANY_PORT));
    Manager manager = rig.manager(hub, new Recorder.Echo());
    Node first = node(id("first"), List.of(hub.address()), ownRelay);
    until(() -> first.uplink().status().isConnected() && sessions(manager) == 1);

    Node relay = node(id("relay"), List.of(hub.address()), ownRelay);
    Node node = node(NODE, List.of(), List.of(relay.relay()));
    Master master = rig.master(node.relay(), 1);
    node.send(0, 20_000);
    master.send(0);

    eventually(() -> assertThat(node.heard().fromHub()).containsExactly(0));
    eventually(() -> assertThat(master.heard().fromHub()).containsExactly(0));
    eventually(() -> assertThat(hub.relayLoad().connections()).isEqualTo(1));
    assertThat(sessions(manager)).isEqualTo(1);
  }

  @Test
  void aNodeGoesBackToAeronWhenItCan() {
    InetSocketAddress udp;
    try (Hub gone = Hub.listen(ANY_PORT, KEYS)) {
      udp = gone.address();
    }
    Hub elsewhere = Hub.listen(ANY_PORT, KEYS);
    Node node = node(NODE, List.of(udp), List.of(elsewhere.openRelay(ANY_PORT)));
    Manager manager = rig.manager(elsewhere, new Recorder.Echo());
    until(() -> node.uplink().status().isConnected());
    manager.loop().close();

    Manager next = rig.manager(Hub.listen(udp, KEYS), new Recorder.Echo());
    until(() -> node.heard().resets.get() == 1);
    node.send(0, 10);

    eventually(() -> assertThat(next.heard().from(NODE)).containsExactly(0));
  }

  @Test
  void aCrowdsSendersAreEachHeardAndAnswered() {
    Manager manager = rig.manager(new Recorder.Echo());
    Node relay = rig.node(manager, id("relay"));
    Crowd crowd = Crowd.connect(manager.hub().address(), 3, keyOf(NODE));
    List<Recorder> heard = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      SenderId id = i % 2 == 0 ? id("node" + i) : Samples.master(i);
      heard.add(new Recorder());
      Outbox link =
          i % 10 == 0
              ? crowd.joinRelay(relay.relay(), keyOf(id), heard.get(i))
              : crowd.joinSession(i % 3, keyOf(id), heard.get(i));
      link.send(Samples.from(id, i, 3000));
    }
    rig.own(new Loop(crowd, crowd::poll));

    for (int i = 0; i < heard.size(); i++) {
      int number = i;
      until(() -> !heard.get(number).fromHub().isEmpty());
      assertThat(heard.get(i).fromHub()).containsExactly(i);
    }
    assertThat(sessions(manager)).isEqualTo(4);
    assertThat(relay.uplink().relayLoad().connections()).isEqualTo(30);
  }

  @Test
  void aPaceLetsABurstThroughAndThenKeepsItsRate() {
    Pace pace = new Pace(10_000_000, 3);
    long start = System.nanoTime();
    int turns = 0;
    for (long millis = 0; millis < 1000; millis++) {
      while (pace.takeTurn(start + millis * 1_000_000)) {
        turns++;
      }
      assertThat(pace.millisToTurn(start + millis * 1_000_000)).isBetween(1L, 11L);
    }
    assertThat(turns).isEqualTo(3 + 99);
  }

  private Node node(SenderId id, List<InetSocketAddress> hubs, List<InetSocketAddress> relays) {
    return rig.node(id, Uplink.connect(hubs, relays, keyOf(id)), ANY_PORT);
  }

  private static SenderId id(String host) {
    return SenderId.node(host, 1);
  }

  private static int sessions(Manager manager) {
    return manager.loop().call(() -> ((AeronHub) manager.hub()).sessionCount());
  }
}
