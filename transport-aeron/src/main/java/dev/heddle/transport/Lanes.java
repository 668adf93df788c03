package dev.heddle.transport;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.aeron.exceptions.AeronException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An uplink's ways to the hub, and its choice among them: an Aeron session with whichever hub
 * listens and has room for one, or else a connection to a relay.
 */
final class Lanes implements SocketLane.Listener {
  /** Aeron finds a restarted hub by itself. Dialling again is for one whose address has changed. */
  private static final long REDIAL_NANOS = SECONDS.toNanos(15);

  private static final long REDIAL_AFTER_FAILURE_NANOS = SECONDS.toNanos(1);
  private static final long RELAY_AFTER_NANOS = SECONDS.toNanos(1);

  /** A hub that answers for so long by a relay alone is full, and is spared further knocking. */
  private static final long KNOCKING_NANOS = SECONDS.toNanos(5);

  private final SenderProtocol protocol;
  private final Consumer<Frame> handler;
  private final List<InetSocketAddress> hubs;
  private final List<AeronLane> sessions = new ArrayList<>();
  private final List<Lane> all = new ArrayList<>();
  private final @Nullable SocketLane socket;

  private Lane current;
  private boolean connected;
  private boolean hadSession;
  private long workingNanos = System.nanoTime();
  private long unrelayedNanos = workingNanos;
  private long nextDialNanos = workingNanos;

  /** With neither hubs nor relays, it has one lane, to be {@linkplain #openInProcess opened}. */
  Lanes(
      AeronEndpoint owner,
      SenderProtocol protocol,
      List<InetSocketAddress> hubs,
      List<InetSocketAddress> relays,
      Consumer<Frame> handler) {
    this.protocol = protocol;
    this.handler = handler;
    this.hubs = hubs;
    for (int i = Math.max(hubs.size(), relays.isEmpty() ? 1 : 0); i > 0; i--) {
      sessions.add(new AeronLane(owner, this::onBatch));
    }
    all.addAll(sessions);
    socket = relays.isEmpty() ? null : new SocketLane(relays, owner.workspace, owner.waiter, this);
    if (socket != null) {
      all.add(socket);
    }
    current = all.get(0);
  }

  void openInProcess(int streamBack) {
    sessions.get(0).openInProcess(streamBack);
  }

  boolean isConnected() {
    return connected;
  }

  boolean offer(Frame frames, int length) {
    return current.offer(frames, length);
  }

  /** Dials, moves to a better lane if there is one, and reads. */
  int poll(long now) {
    if (isWorking()) {
      workingNanos = now;
    }
    if (socket != null) {
      tendSocket(socket, now);
    }
    tendSessions(now);
    choose();
    boolean wasConnected = connected;
    connected = current.isConnected();
    if (connected && !wasConnected) {
      protocol.onReconnect();
    }
    int work = 0;
    for (int i = 0; i < all.size(); i++) {
      work += all.get(i).poll();
    }
    return work;
  }

  void close() {
    if (socket != null) {
      socket.hangUp();
    }
  }

  @Override
  public void onConnected() {
    connected &= !isRelayed();
  }

  @Override
  public void onFailure(String detail) {
    if (sessions.isEmpty()) {
      protocol.setUnreachable(detail);
    }
  }

  @Override
  public void onFrame(Frame frame) {
    if (isRelayed()) {
      handler.accept(frame);
    }
  }

  /** A hub that has been left may still speak, and must not be heard. */
  private boolean onBatch(Lane from, Frame frames, int length) {
    return !from.equals(current) || Batch.unpack(frames, length, handler);
  }

  private boolean isRelayed() {
    return current.equals(socket);
  }

  private boolean isUnreachable() {
    return protocol.status().state() == LinkStatus.State.UNREACHABLE;
  }

  private boolean isWorking() {
    return current.isConnected() && !isUnreachable();
  }

  private void tendSocket(SocketLane lane, long now) {
    if (isRelayed() && isUnreachable()) {
      lane.leaveSilentRelay(now);
    }
    if (isRelayed() || now - workingNanos >= RELAY_AFTER_NANOS) {
      lane.keepDialled(now);
    } else {
      lane.hangUp();
    }
  }

  private void tendSessions(long now) {
    if (!isRelayed() || !current.isConnected() || !protocol.status().isConnected()) {
      unrelayedNanos = now;
    }
    if (now - unrelayedNanos >= KNOCKING_NANOS) {
      sessions.forEach(AeronLane::hangUp);
      nextDialNanos = now;
    } else if (isAnyDialled() && !isUnreachable()) {
      nextDialNanos = now + REDIAL_NANOS;
    } else if (now - nextDialNanos >= 0 && !hubs.isEmpty()) {
      dial(now);
    }
  }

  private boolean isAnyDialled() {
    for (int i = 0; i < sessions.size(); i++) {
      if (sessions.get(i).isDialled()) {
        return true;
      }
    }
    return false;
  }

  /** Only a new session draws it off a relay: an old one may be the reason that it is there. */
  private void choose() {
    Lane session = null;
    for (int i = 0; i < sessions.size(); i++) {
      session = sessions.get(i).isConnected() ? sessions.get(i) : session;
    }
    if (session != null && !hadSession && isRelayed()) {
      moveTo(session);
    } else if (!isWorking()) {
      for (int step = 1; step < all.size(); step++) {
        Lane other = all.get((all.indexOf(current) + step) % all.size());
        if (other.isConnected()) {
          moveTo(other);
          break;
        }
      }
    }
    hadSession = session != null;
  }

  private void moveTo(Lane lane) {
    current = lane;
    connected = false;
  }

  private void dial(long now) {
    String problem = null;
    for (int i = 0; i < hubs.size(); i++) {
      try {
        sessions.get(i).dial(hubs.get(i));
      } catch (IOException | AeronException e) {
        problem = Addresses.describe(hubs.get(i)) + ": " + e.getMessage();
      }
    }
    nextDialNanos = now + (isAnyDialled() ? REDIAL_NANOS : REDIAL_AFTER_FAILURE_NANOS);
    if (!isAnyDialled() && !current.isConnected()) {
      protocol.setUnreachable("cannot reach the ResourceManager at " + problem);
    }
  }
}
