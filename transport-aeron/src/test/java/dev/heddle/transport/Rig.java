package dev.heddle.transport;

import static org.awaitility.Awaitility.await;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Real hubs, uplinks and links on loopback, all closed after each test. */
final class Rig implements AfterEachCallback {
  static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
  static final Duration PATIENCE = Duration.ofSeconds(90);

  record Manager(Hub hub, Recorder heard, Loop loop) {
    boolean send(SenderId to, int number, int size) {
      return loop.call(() -> heard.peers.get(to).send(Samples.to(to, number, size)));
    }
  }

  record Node(SenderId id, Uplink uplink, InetSocketAddress relay, Recorder heard, Loop loop) {
    boolean send(int number, int size) {
      return loop.call(() -> uplink.send(Samples.from(id, number, size)));
    }
  }

  record Master(SenderId id, RelayLink link, Recorder heard) {
    boolean send(int number) {
      return link.send(Samples.from(id, number, 100));
    }
  }

  private final Deque<AutoCloseable> open = new ArrayDeque<>();

  static void eventually(ThrowingRunnable assertion) {
    await().pollInterval(Duration.ofMillis(10)).atMost(PATIENCE).untilAsserted(assertion);
  }

  static void until(Callable<Boolean> condition) {
    await().pollInterval(Duration.ofMillis(10)).atMost(PATIENCE).until(condition);
  }

  <T extends AutoCloseable> T own(T resource) {
    open.push(resource);
    return resource;
  }

  Manager manager(Recorder listener) {
    return manager(Hub.listen(ANY_PORT, Samples.KEYS), listener);
  }

  Manager manager(Hub hub, Recorder listener) {
    return new Manager(hub, listener, own(new Loop(hub, () -> hub.poll(listener))));
  }

  Node node(Manager manager, SenderId id) {
    return node(id, Uplink.connect(manager.hub().address(), Samples.keyOf(id)), ANY_PORT);
  }

  Node node(SenderId id, Uplink uplink, InetSocketAddress relayAddress) {
    InetSocketAddress relay = uplink.openRelay(relayAddress);
    Recorder heard = new Recorder();
    return new Node(id, uplink, relay, heard, own(new Loop(uplink, () -> uplink.poll(heard))));
  }

  Master master(InetSocketAddress relay, int application) {
    return master(relay, application, new Recorder());
  }

  Master master(InetSocketAddress relay, int application, Recorder heard) {
    SenderId id = Samples.master(application);
    return new Master(id, own(RelayLink.connect(relay, Samples.keyOf(id), heard, PATIENCE)), heard);
  }

  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    while (!open.isEmpty()) {
      open.pop().close();
    }
  }
}
