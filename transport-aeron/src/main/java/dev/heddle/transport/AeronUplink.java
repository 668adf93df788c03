package dev.heddle.transport;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.aeron.exceptions.AeronException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.agrona.sbe.MessageEncoderFlyweight;
import org.jspecify.annotations.Nullable;

/** A node's Aeron session with whichever hub listens, which its relay shares. */
final class AeronUplink extends AeronEndpoint implements Uplink {
  /** Aeron finds a restarted hub by itself. Dialling again is for one whose address has changed. */
  private static final long REDIAL_NANOS = SECONDS.toNanos(15);

  private static final long REDIAL_AFTER_FAILURE_NANOS = SECONDS.toNanos(1);

  /** For so long without a hub, masters' frames wait, and so reach the next one at once. */
  private static final long HOLD_RELAYED_NANOS = SECONDS.toNanos(10);

  private final SenderProtocol protocol;
  private final List<InetSocketAddress> hubs;
  private final @Nullable AeronHub localHub;
  private final Batch batch = new Batch(this::offer);
  private final List<Lane> lanes = new ArrayList<>();
  private Lane current;
  private boolean connected;
  private long connectedNanos = System.nanoTime();
  private long nextDialNanos = System.nanoTime();

  private AeronUplink(SenderKey key, List<InetSocketAddress> hubs, @Nullable AeronHub localHub) {
    super(localHub == null ? null : localHub.driver);
    this.hubs = hubs;
    this.localHub = localHub;
    String where = localHub != null ? "in this process" : "at " + Addresses.describe(hubs);
    protocol =
        new SenderProtocol(workspace, key, "the ResourceManager " + where, System.nanoTime());
    for (int i = 0; i < Math.max(1, hubs.size()); i++) {
      lanes.add(new Lane(this, this::onFrame));
    }
    current = lanes.get(0);
  }

  static Uplink connect(List<InetSocketAddress> hubs, SenderKey key) {
    AeronUplink uplink = new AeronUplink(key, hubs, null);
    Frame frame = new Frame(Frame.MIN_BYTES);
    uplink.driver.introduceWith(session -> uplink.protocol.introduce(frame, session));
    return uplink;
  }

  static Uplink inProcess(AeronHub hub, SenderKey key) {
    AeronUplink uplink = new AeronUplink(key, List.of(), hub);
    try {
      uplink.current.openInProcess(hub.addNeighbour(uplink.waiter));
      return uplink;
    } catch (RuntimeException e) {
      uplink.close();
      throw e;
    }
  }

  @Override
  public int poll(LinkListener listener) {
    checkUsable();
    long now = System.nanoTime();
    protocol.tick(now, listener);
    if (current.isDialled() && !isUnreachable()) {
      nextDialNanos = now + REDIAL_NANOS;
    } else if (now - nextDialNanos >= 0) {
      dial(now);
    }
    return pollOnce();
  }

  @Override
  public LinkStatus status() {
    return protocol.status();
  }

  @Override
  public boolean isWritable() {
    return protocol.isWritable();
  }

  @Override
  public boolean send(MessageEncoderFlyweight message) {
    return protocol.send(message);
  }

  @Override
  public boolean awaitAcknowledged(LinkListener listener, Duration timeout) {
    long start = System.nanoTime();
    long resets = protocol.lossyResets();
    protocol.probeWhenSent();
    while (!protocol.isAcknowledged()
        && resets == protocol.lossyResets()
        && System.nanoTime() - start < timeout.toNanos()) {
      if (flush() + poll(listener) == 0) {
        idle(timeout.toMillis());
      }
    }
    return protocol.isAcknowledged() && resets == protocol.lossyResets();
  }

  @Override
  int receive() {
    boolean moved = (!current.isConnected() || isUnreachable()) && moveToAnotherHub();
    boolean wasConnected = connected && !moved;
    connected = current.isConnected();
    long now = System.nanoTime();
    if (connected) {
      connectedNanos = now;
      if (!wasConnected) {
        protocol.onReconnect();
      }
    }
    int work = 0;
    for (int i = 0; i < lanes.size(); i++) {
      work += lanes.get(i).poll();
    }
    if (relay != null) {
      // The node's own frames go first, so that busy masters cannot starve its heartbeats.
      work += flushOwn();
      if (connected || now - connectedNanos >= HOLD_RELAYED_NANOS) {
        work += relay.forward(batch);
      } else {
        relay.read();
      }
    }
    return work;
  }

  @Override
  int transmit() {
    int work = flushOwn();
    batch.transmit();
    return relay == null ? work : work + relay.flush();
  }

  @Override
  void wakeNeighbours() {
    if (localHub != null) {
      localHub.wakeup();
    }
  }

  private boolean isUnreachable() {
    return status().state() == LinkStatus.State.UNREACHABLE;
  }

  private boolean moveToAnotherHub() {
    for (int step = 1; step < lanes.size(); step++) {
      Lane other = lanes.get((lanes.indexOf(current) + step) % lanes.size());
      if (other.isConnected()) {
        current = other;
        return true;
      }
    }
    return false;
  }

  private int flushOwn() {
    return connected ? protocol.flush(batch) : 0;
  }

  /** With the hub away, relayed frames are let go; their senders still have the messages. */
  private boolean offer(Frame frames, int length) {
    return !connected || current.offer(frames, length);
  }

  private void dial(long now) {
    String problem = null;
    for (int i = 0; i < hubs.size(); i++) {
      try {
        lanes.get(i).dial(hubs.get(i));
      } catch (IOException | AeronException e) {
        problem = Addresses.describe(hubs.get(i)) + ": " + e.getMessage();
      }
    }
    Lane dialled = lanes.stream().filter(Lane::isDialled).findFirst().orElse(null);
    nextDialNanos = now + (dialled == null ? REDIAL_AFTER_FAILURE_NANOS : REDIAL_NANOS);
    if (dialled == null) {
      protocol.setUnreachable("cannot reach the ResourceManager at " + problem);
    } else {
      current = dialled;
    }
  }

  /** A hub that has been left may still speak, and must not be heard. */
  private void onFrame(Lane from, Frame frame) {
    if (!from.equals(current)) {
      return;
    }
    if (frame.route() == 0) {
      protocol.receive(frame);
    } else if (relay != null) {
      relay.deliver(frame);
    }
  }
}
