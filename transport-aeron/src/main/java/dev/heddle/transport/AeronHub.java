package dev.heddle.transport;

import static java.util.Objects.requireNonNull;

import io.aeron.CommonContext;
import io.aeron.Image;
import io.aeron.Subscription;
import io.aeron.exceptions.AeronException;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The hub on Aeron: one subscription, and a publication back for each session that it hears. */
final class AeronHub extends AeronEndpoint implements Hub {
  private final HubProtocol protocol;
  private final List<AeronSession> sessions = new ArrayList<>();
  private final List<Waiter> neighbours = new CopyOnWriteArrayList<>();
  private final Session relaySession;
  private final Batch fromRelay;
  private final Pace pace = Pace.ofHub();
  private @Nullable InetSocketAddress address;
  private int lastReleased;
  private boolean putOff;

  private AeronHub(KeyResolver keys, int maxSessions) {
    super(null, maxSessions);
    protocol = new HubProtocol(workspace, keys, System.nanoTime());
    relaySession =
        new Session(
            "its own relay", workspace, unpackTo(frame -> requireNonNull(relay).deliver(frame)));
    fromRelay = new Batch(protocol.readerOf(relaySession));
  }

  static Hub listen(InetSocketAddress address, KeyResolver keys, int maxSessions) {
    AeronHub hub = null;
    try {
      InetSocketAddress resolved = Addresses.resolve(address);
      // A trial gives the system's own words for a busy port, and before any file is made.
      new DatagramSocket(resolved).close();
      InetAddress host = resolved.getAddress();
      hub = new AeronHub(keys, maxSessions);
      hub.driver.sendFrom(host);
      hub.driver.admitBy(new Admissions(keys, hub::hasSession));
      int port = portOf(hub.subscribe(Addresses.udpChannel(host, address.getPort())));
      hub.address = new InetSocketAddress(host, port);
      return hub;
    } catch (IOException | AeronException e) {
      if (hub != null) {
        hub.close();
      }
      throw Addresses.cannotListen("UDP", address, e);
    }
  }

  static Hub inProcess(KeyResolver keys) {
    AeronHub hub = new AeronHub(keys, DEFAULT_SESSIONS);
    hub.subscribe(CommonContext.IPC_CHANNEL);
    return hub;
  }

  /** The port that a UDP subscription has bound. */
  static int portOf(Subscription subscription) throws IOException {
    String endpoint = subscription.resolvedEndpoint();
    if (endpoint == null) {
      throw new IOException("Aeron could not bind " + subscription.channel());
    }
    return Integer.parseInt(endpoint.substring(endpoint.lastIndexOf(':') + 1));
  }

  /** Has an in-process uplink woken whenever this hub has worked. Returns its stream back. */
  synchronized int addNeighbour(Waiter neighbour) {
    if (address != null) {
      throw new IllegalArgumentException("the hub listens on UDP; use Uplink.connect");
    }
    neighbours.add(neighbour);
    return STREAM + neighbours.size();
  }

  int sessionCount() {
    return sessions.size();
  }

  @Override
  public InetSocketAddress address() {
    if (address == null) {
      throw new IllegalStateException("an in-process hub has no address");
    }
    return address;
  }

  @Override
  public int poll(HubListener listener) {
    protocol.tick(beginPoll(), listener);
    return pollOnce();
  }

  @Override
  int receive() {
    int work = 0;
    for (int i = sessions.size() - 1; i >= 0; i--) {
      AeronSession session = sessions.get(i);
      work += session.reader.poll();
      if (session.reader.isClosed()) {
        sessions.remove(i).close();
      }
    }
    if (relay != null) {
      work += relay.forward(fromRelay);
      fromRelay.transmit();
    }
    return work;
  }

  @Override
  int transmit() {
    int work = 0;
    boolean holding = false;
    for (int i = 0; i < sessions.size(); i++) {
      Session session = sessions.get(i).session;
      work += session.flush();
      holding |= session.isHolding();
    }
    // Urgent frames leave first, by a cycle of their own.
    putOff = holding && work > 0 && !putOff;
    if (holding && !putOff) {
      work += releaseInTurn();
    }
    relaySession.release();
    return relay == null ? work : work + relaySession.flush() + relay.flush();
  }

  @Override
  void wakeNeighbours() {
    for (int i = 0; i < neighbours.size(); i++) {
      neighbours.get(i).wakeup();
    }
  }

  private int releaseInTurn() {
    int work = 0;
    for (int i = 0; i < sessions.size(); i++) {
      int index = (lastReleased + 1) % sessions.size();
      Session session = sessions.get(index).session;
      if (session.isHolding()) {
        if (address != null && !pace.takeTurn(nowNanos)) {
          awaitTurn(pace);
          break;
        }
        session.release();
        work += session.flush();
      }
      lastReleased = index;
    }
    return work;
  }

  private boolean hasSession(int id) {
    return sessions.stream().anyMatch(session -> session.id == id);
  }

  private Subscription subscribe(String channel) {
    return aeron.addSubscription(
        channel, STREAM, image -> sessions.add(new AeronSession(image)), null);
  }

  private static Batch.Wire unpackTo(Consumer<Frame> handler) {
    return (frames, length) -> Batch.unpack(frames, length, handler);
  }

  private final class AeronSession {
    final ImageReader reader;
    final int id;
    private final String source;
    final Session session;
    private @Nullable AeronWire wire;

    AeronSession(Image image) {
      id = image.sessionId();
      source = image.sourceIdentity();
      session = new Session(source, workspace, this::offer);
      reader = new ImageReader(image, AeronHub.this, protocol.readerOf(session));
    }

    void close() {
      session.close();
      if (wire != null) {
        wire.close();
      }
    }

    private boolean offer(Frame frames, int length) {
      if (wire == null) {
        try {
          wire = dialBack(reader.replyTo());
        } catch (UnknownHostException | IllegalArgumentException e) {
          workspace.rejections.add(
              Rejection.MALFORMED_FRAME, source, "it gave no port for answers");
          return true;
        }
      }
      return wire.offer(frames, length);
    }

    /** Only ever to the host that the session comes from. */
    private AeronWire dialBack(int replyTo) throws UnknownHostException {
      if (address == null) {
        return new AeronWire(AeronHub.this, CommonContext.IPC_CHANNEL, replyTo, 0);
      }
      if (replyTo < 1 || replyTo > 0xFFFF) {
        throw new IllegalArgumentException();
      }
      InetAddress host = InetAddress.getByName(source.substring(0, source.lastIndexOf(':')));
      return new AeronWire(AeronHub.this, EmbeddedDriver.channelTo(host, replyTo), STREAM, 0);
    }
  }
}
