package dev.heddle.transport;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.agrona.sbe.MessageEncoderFlyweight;
import org.jspecify.annotations.Nullable;

/** A node's or a relay daemon's way to whichever hub listens, which its relay's clients share. */
final class AeronUplink extends AeronEndpoint implements Uplink {
  /** For so long without a hub, relayed frames wait, and so reach the next one at once. */
  private static final long HOLD_RELAYED_NANOS = SECONDS.toNanos(10);

  private final SenderProtocol protocol;
  private final @Nullable AeronHub localHub;
  private final Lanes lanes;
  private final Batch batch = new Batch(this::offer);
  private final Pace pace = Pace.ofRelay();

  private long connectedNanos = nowNanos;

  private AeronUplink(
      SenderKey key,
      List<InetSocketAddress> hubs,
      List<InetSocketAddress> relays,
      @Nullable AeronHub localHub) {
    super(localHub == null ? null : localHub.driver, Hub.DEFAULT_SESSIONS);
    this.localHub = localHub;
    String where =
        localHub != null
            ? "in this process"
            : hubs.isEmpty()
                ? "behind the relay at " + Addresses.describe(relays)
                : "at " + Addresses.describe(hubs);
    protocol = new SenderProtocol(workspace, key, "the ResourceManager " + where, nowNanos);
    // Each node has an order of its own, so those of a lost relay spread over all the others.
    List<InetSocketAddress> inOwnOrder = new ArrayList<>(relays);
    Collections.shuffle(inOwnOrder, new Random(key.sender.high()));
    lanes = new Lanes(this, protocol, hubs, inOwnOrder, this::onFrame);
  }

  static Uplink connect(
      List<InetSocketAddress> hubs, List<InetSocketAddress> relays, SenderKey key) {
    if (hubs.isEmpty() && relays.isEmpty()) {
      throw new IllegalArgumentException("an uplink needs a hub or a relay");
    }
    AeronUplink uplink = new AeronUplink(key, hubs, relays, null);
    uplink.driver.introduceWith(uplink.protocol);
    return uplink;
  }

  static Uplink inProcess(AeronHub hub, SenderKey key) {
    AeronUplink uplink = new AeronUplink(key, List.of(), List.of(), hub);
    try {
      uplink.lanes.openInProcess(hub.addNeighbour(uplink.waiter));
      return uplink;
    } catch (RuntimeException e) {
      uplink.close();
      throw e;
    }
  }

  @Override
  public int poll(LinkListener listener) {
    protocol.tick(beginPoll(), listener);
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
    int work = lanes.poll(nowNanos);
    if (lanes.isConnected()) {
      connectedNanos = nowNanos;
    }
    if (relay != null) {
      // The node's own frames go first, so that busy masters cannot starve its heartbeats.
      work += flushOwn();
      if (lanes.isConnected() || nowNanos - connectedNanos >= HOLD_RELAYED_NANOS) {
        work += relay.forward(batch);
      }
    }
    return work;
  }

  @Override
  int transmit() {
    int work = flushOwn();
    if (batch.holdOrTransmit(pace, nowNanos)) {
      awaitTurn(pace);
    }
    return relay == null ? work : work + relay.flush();
  }

  @Override
  void wakeNeighbours() {
    if (localHub != null) {
      localHub.wakeup();
    }
  }

  @Override
  void hangUp() {
    lanes.close();
  }

  private int flushOwn() {
    int frames = lanes.isConnected() ? protocol.flush(batch) : 0;
    if (frames > 0) {
      batch.hurry();
    }
    return frames;
  }

  /** With the hub away, relayed frames are let go; their senders still have the messages. */
  private boolean offer(Frame frames, int length) {
    return !lanes.isConnected() || lanes.offer(frames, length);
  }

  private void onFrame(Frame frame) {
    if (frame.route() == 0) {
      protocol.receive(frame);
    } else if (relay != null) {
      relay.deliver(frame);
    }
  }
}
