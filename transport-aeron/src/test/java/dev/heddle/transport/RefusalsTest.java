package dev.heddle.transport;

import static dev.heddle.transport.Rig.ANY_PORT;
import static dev.heddle.transport.Rig.PATIENCE;
import static dev.heddle.transport.Rig.eventually;
import static dev.heddle.transport.Rig.until;
import static dev.heddle.transport.Samples.KEYS;
import static dev.heddle.transport.Samples.NODE;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.transport.LinkStatus.State;
import dev.heddle.transport.Rig.Manager;
import dev.heddle.transport.Rig.Master;
import dev.heddle.transport.Rig.Node;
import io.aeron.Aeron;
import io.aeron.Publication;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Mistakes and bad input on real sockets. */
class RefusalsTest {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void aBusyPortIsNamed() throws Exception {
    int udp = rig.own(new DatagramSocket(ANY_PORT)).getLocalPort();
    assertThatThrownBy(() -> Hub.listen(new InetSocketAddress(ANY_PORT.getAddress(), udp), KEYS))
        .isInstanceOf(TransportException.class)
        .hasMessageContainingAll("cannot listen on UDP port " + udp, "Address already in use");
    assertThat(DriverFolderTest.foldersOf(ProcessHandle.current().pid())).isEmpty();

    int tcp = rig.own(new ServerSocket(0, 1, ANY_PORT.getAddress())).getLocalPort();
    Hub hub = rig.own(Hub.inProcess(KEYS));
    assertThatThrownBy(() -> hub.openRelay(new InetSocketAddress(ANY_PORT.getAddress(), tcp)))
        .isInstanceOf(TransportException.class)
        .hasMessageContainingAll("cannot listen on TCP port " + tcp, "Address already in use");
  }

  @Test
  void anUnreachableRelayIsNamed() throws Exception {
    Socket notListening = rig.own(new Socket());
    notListening.bind(ANY_PORT);
    InetSocketAddress relay = (InetSocketAddress) notListening.getLocalSocketAddress();
    SenderKey key = Samples.keyOf(Samples.master(1));
    assertThatThrownBy(() -> RelayLink.connect(relay, key, message -> {}, Duration.ofSeconds(2)))
        .isInstanceOf(TransportException.class)
        .hasMessageContainingAll(
            "cannot reach the relay at", ":" + relay.getPort(), "Connection refused");
  }

  @Test
  void wrongKeysAreRefusedWithoutHarmToTheRightfulSender() {
    Manager manager = rig.manager(new Recorder.Echo());
    SenderKey wrongSecret = new SenderKey(NODE, 1, new byte[32]);
    Node node = rig.node(NODE, Uplink.connect(manager.hub().address(), wrongSecret), ANY_PORT);
    Master rightful = rig.master(node.relay(), 1);
    rightful.send(0);
    for (int keyId : new int[] {1, 2}) {
      SenderKey key = new SenderKey(rightful.id(), keyId, new byte[32]);
      assertThatThrownBy(() -> RelayLink.connect(node.relay(), key, message -> {}, PATIENCE))
          .hasMessageContaining("refused the key of " + rightful.id());
    }
    until(() -> rightful.heard().fromHub().size() == 1);
    manager.send(rightful.id(), 1, 10);
    eventually(() -> assertThat(rightful.heard().fromHub()).containsExactly(0, 1));
    until(() -> node.uplink().status().state() == State.KEY_REFUSED);
    assertThat(manager.hub().rejected(Rejection.UNKNOWN_KEY)).isPositive();
  }

  @Test
  void malformedAndTruncatedInputIsCountedAndOthersCarryOn() throws Exception {
    Manager manager = rig.manager(new Recorder.Echo());
    Node node = rig.node(manager, NODE);
    Master master = rig.master(node.relay(), 1);
    Random random = new Random(1);

    write(node.relay(), "GET / HTTP/1.1\r\n\r\n".getBytes(US_ASCII));
    for (int i = 0; i < 50; i++) {
      int length = Frame.MIN_BYTES + random.nextInt(Frame.MAX_PAYLOAD);
      write(node.relay(), noise(random, length, length));
      write(node.relay(), noise(random, length, 4 + random.nextInt(length - 4)));
      master.send(i);
    }
    eventually(() -> assertThat(node.uplink().rejected(Rejection.MALFORMED_FRAME)).isEqualTo(51));
    eventually(() -> assertThat(manager.hub().rejected(Rejection.WRONG_VERSION)).isEqualTo(50));

    byte[] notAeron = "this is not a datagram of Aeron's".getBytes(US_ASCII);
    notAeron[4] = 9;
    rig.own(new DatagramSocket(ANY_PORT))
        .send(new DatagramPacket(notAeron, notAeron.length, manager.hub().address()));
    eventually(() -> assertThat(manager.hub().rejected(Rejection.MALFORMED_FRAME)).isEqualTo(1));

    master.send(50);
    eventually(() -> assertThat(master.heard().fromHub()).isEqualTo(Samples.numbersBelow(51)));
  }

  @Test
  void aForeignAeronSessionIsHeldToTheLimits() {
    Manager manager = rig.manager(new Recorder.Echo());
    InetSocketAddress address = manager.hub().address();
    EmbeddedDriver driver = rig.own(new EmbeddedDriver(rig.own(new Waiter()), new Rejections(), 1));
    Aeron aeron = rig.own(driver.newClient(true));
    String channel = Addresses.udpChannel(address.getAddress(), address.getPort());
    aeron.addExclusivePublication(channel + "|term-length=1m", AeronEndpoint.STREAM);
    Publication publication = aeron.addExclusivePublication(channel, AeronEndpoint.STREAM);
    Random random = new Random(1);
    for (byte[] batch :
        new byte[][] {
          noise(random, 200, 100),
          noise(random, -1, 3000),
          noise(random, 100, 8192),
          noise(random, 100, 100)
        }) {
      until(() -> driver.invoker().invoke() >= 0 && publication.offer(new UnsafeBuffer(batch)) > 0);
    }
    // Cut short, impossible length, too long, and no port to which a refusal could go.
    until(
        () ->
            driver.invoker().invoke() >= 0
                && manager.hub().rejected(Rejection.MALFORMED_FRAME) == 4);
    assertThat(manager.hub().rejected(Rejection.OVER_LIMIT)).isPositive();

    Node node = rig.node(manager, NODE);
    node.send(0, 10);
    eventually(() -> assertThat(node.heard().fromHub()).containsExactly(0));
  }

  private static byte[] noise(Random random, int claimedLength, int length) {
    byte[] bytes = new byte[Math.max(length, Frame.MIN_BYTES)];
    random.nextBytes(bytes);
    new UnsafeBuffer(bytes).putInt(0, claimedLength, LITTLE_ENDIAN);
    bytes[12] = Frame.VERSION + 1;
    return Arrays.copyOf(bytes, length);
  }

  private static void write(InetSocketAddress relay, byte[] bytes) throws Exception {
    try (Socket socket = new Socket(relay.getAddress(), relay.getPort())) {
      socket.getOutputStream().write(bytes);
    }
  }
}
