package dev.heddle.transport;

import static dev.heddle.transport.Rig.ANY_PORT;
import static dev.heddle.transport.Rig.PATIENCE;
import static dev.heddle.transport.Rig.eventually;
import static dev.heddle.transport.Rig.until;
import static dev.heddle.transport.Samples.KEYS;
import static dev.heddle.transport.Samples.NODE;
import static dev.heddle.transport.Samples.keyOf;
import static dev.heddle.transport.Samples.numbersBelow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.transport.LinkStatus.State;
import dev.heddle.transport.Rig.Manager;
import dev.heddle.transport.Rig.Master;
import dev.heddle.transport.Rig.Node;
import dev.heddle.transport.wire.Flag;
import dev.heddle.transport.wire.RegisterNodeDecoder;
import dev.heddle.transport.wire.RegisterNodeEncoder;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.agrona.ExpandableArrayBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Delivery over real sockets and real Aeron drivers. */
class LinksTest {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void aThousandSendersShareOneSession() {
    Manager manager = rig.manager(new Recorder.Echo());
    Node node = rig.node(manager, NODE);
    List<Master> masters = new ArrayList<>();
    for (int application = 0; application < 1000; application++) {
      masters.add(rig.master(node.relay(), application));
    }
    for (int number : numbersBelow(10)) {
      masters.forEach(master -> master.send(number));
    }
    until(() -> masters.stream().allMatch(master -> master.heard().fromHub().size() >= 10));
    for (Master master : masters) {
      assertThat(manager.heard().from(master.id())).isEqualTo(numbersBelow(10));
      assertThat(master.heard().fromHub()).isEqualTo(numbersBelow(10));
    }
    assertThat(manager.heard().incarnations).hasValue(1000);
  }

  @Test
  void theInProcessClusterCarriesNodesAndMasters() throws Exception {
    Hub hub = Hub.inProcess(KEYS);
    InetSocketAddress hubRelay = hub.openRelay(ANY_PORT);
    Node node = rig.node(NODE, Uplink.inProcess(hub, keyOf(NODE)), ANY_PORT);
    node.send(0, 1 << 20);
    Manager manager = rig.manager(hub, new Recorder.Echo());
    for (Master master : List.of(rig.master(node.relay(), 1), rig.master(hubRelay, 2))) {
      master.send(0);
      assertThat(master.link().awaitAcknowledged(PATIENCE)).isTrue();
      eventually(() -> assertThat(master.heard().fromHub()).containsExactly(0));
    }
    until(() -> node.heard().fromHub().size() == 1);
    manager.send(NODE, 1, 1 << 20);
    eventually(() -> assertThat(node.heard().fromHub()).containsExactly(0, 1));
  }

  @Test
  void aMessageOfTheLargestSizeArrivesAndOneByteMoreIsRefused() {
    CompletableFuture<Message> arrived = new CompletableFuture<>();
    Manager manager =
        rig.manager(
            new Recorder() {
              @Override
              public void onMessage(Peer peer, Message message) {
                arrived.complete(message.copy());
              }
            });
    Node node = rig.node(manager, NODE);
    int hostLength = Outbox.MAX_MESSAGE_BYTES - 8 - registration(0).encodedLength();
    assertThatThrownBy(
            () -> node.loop().call(() -> node.uplink().send(registration(hostLength + 1))))
        .hasMessageContaining(
            "cannot send RegisterNode: its 16777217 bytes are over the limit of 16 MiB");
    assertThat(
            node.loop()
                .call(
                    () ->
                        node.uplink().send(registration(hostLength))
                            && node.uplink().awaitAcknowledged(node.heard(), PATIENCE)))
        .isTrue();

    RegisterNodeDecoder decoder = arrived.join().decode(new RegisterNodeDecoder());
    assertThat(decoder.resources().count()).isZero();
    for (RegisterNodeDecoder.ContainersDecoder container : decoder.containers()) {
      container.skipToken();
      assertThat(container.diagnostics().equals(Samples.text(container.exitStatus(), 1_048_200)))
          .isTrue();
    }
    assertThat(decoder.host()).hasSize(hostLength);
  }

  private static RegisterNodeEncoder registration(int hostLength) {
    RegisterNodeEncoder encoder = new RegisterNodeEncoder().wrap(new ExpandableArrayBuffer(), 0);
    encoder.resourcesCount(0);
    RegisterNodeEncoder.ContainersEncoder containers = encoder.containersCount(16);
    for (int i = 0; i < 16; i++) {
      containers
          .next()
          .finished(Flag.YES)
          .exitStatus(i)
          .putToken(new byte[0], 0, 0)
          .diagnostics(Samples.text(i, 1_048_200));
    }
    return encoder.host("h".repeat(hostLength)).label("");
  }

  @Test
  void restartingTheRelayAndItsSessionInMidStreamLosesAndDoublesNothing() {
    Manager manager = rig.manager(new Recorder.Echo());
    Node node = rig.node(manager, NODE);
    Master master = rig.master(node.relay(), 1);
    int sent = 0;
    for (int restart = 0; restart < 3; restart++) {
      for (int i = 0; i < 600; i++) {
        assertThat(master.send(sent++)).isTrue();
        if (i == 300) {
          node.loop().close();
        }
      }
      until(() -> master.link().status().state() == State.UNREACHABLE);
      node = rig.node(NODE, Uplink.connect(manager.hub().address(), keyOf(NODE)), node.relay());
      until(() -> master.link().status().isConnected());
    }
    List<Integer> all = numbersBelow(sent);
    eventually(() -> assertThat(master.heard().fromHub()).isEqualTo(all));
    assertThat(manager.heard().from(master.id())).isEqualTo(all);
    assertThat(manager.heard().incarnations).hasValue(1);
    assertThat(master.heard().resets).hasValue(0);
  }

  @Test
  void everyoneLearnsOfARestartedHubAndCanRegisterAgain() {
    Manager first = rig.manager(new Recorder.Echo());
    Node node = rig.node(first, NODE);
    Master master = rig.master(node.relay(), 1);
    node.send(0, 10);
    master.send(0);
    until(() -> node.heard().fromHub().size() + master.heard().fromHub().size() == 2);
    first.loop().close();
    until(() -> node.uplink().status().state() == State.UNREACHABLE);
    assertThat(node.uplink().status().detail())
        .contains(":" + first.hub().address().getPort() + " does not answer");

    Manager second = rig.manager(Hub.listen(first.hub().address(), KEYS), new Recorder.Echo());
    until(() -> node.heard().resets.get() == 1 && master.heard().resets.get() == 1);
    node.send(1, 10);
    master.send(1);
    eventually(() -> assertThat(node.heard().fromHub()).containsExactly(0, 1));
    eventually(() -> assertThat(master.heard().fromHub()).containsExactly(0, 1));
    assertThat(second.heard().from(NODE)).containsExactly(1);
  }

  @Test
  void slowAndDeadPeersDoNotHoldUpAHealthyOne() {
    Manager manager = rig.manager(new Recorder.Echo());
    Node healthy = rig.node(manager, NODE);
    Node frozen = rig.node(manager, SenderId.node("frozen", 1));
    Node dead = rig.node(manager, SenderId.node("dead", 1));
    CompletableFuture<Void> thaw = new CompletableFuture<>();
    rig.own(() -> thaw.complete(null));
    Master stuck =
        rig.master(
            healthy.relay(),
            1,
            new Recorder() {
              @Override
              public void onMessage(Message message) {
                thaw.join();
                super.onMessage(message);
              }
            });
    stuck.send(0);
    frozen.send(0, 10);
    dead.send(0, 10);
    until(() -> manager.heard().peers.size() == 3 && frozen.heard().fromHub().size() == 1);
    dead.loop().close();
    CompletableFuture<Void> isFrozen = new CompletableFuture<>();
    new Thread(() -> frozen.loop().call(() -> isFrozen.complete(null) && thaw.join() == null))
        .start();
    isFrozen.join();
    int toFrozen = fill(manager, frozen.id());
    int toStuck = fill(manager, stuck.id());
    fill(manager, dead.id());

    for (int number : numbersBelow(200)) {
      assertThat(healthy.send(number, 1000)).isTrue();
    }
    eventually(() -> assertThat(healthy.heard().fromHub()).isEqualTo(numbersBelow(200)));
    assertThat(manager.heard().writables).hasValue(0);

    // Once the hub has given up the frozen node's image, it must come back on a new one.
    until(() -> manager.loop().call(() -> ((AeronHub) manager.hub()).sessionCount() == 1));
    thaw.complete(null);
    eventually(() -> assertThat(frozen.heard().fromHub()).isEqualTo(numbersBelow(toFrozen)));
    eventually(() -> assertThat(stuck.heard().fromHub()).isEqualTo(numbersBelow(toStuck)));
    eventually(() -> assertThat(manager.heard().writables).hasValue(2));
    assertThat(manager.heard().incarnations).hasValue(4);
  }

  /** Sends from number 1 until turned away, and returns the number that was refused. */
  private static int fill(Manager manager, SenderId peer) {
    int number = 1;
    while (manager.send(peer, number, 10_000)) {
      number++;
    }
    return number;
  }
}
