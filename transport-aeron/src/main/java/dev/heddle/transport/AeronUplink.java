package dev.heddle.transport;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.aeron.CommonContext;
import io.aeron.Image;
import io.aeron.Subscription;
import io.aeron.exceptions.AeronException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.agrona.CloseHelper;
import org.agrona.sbe.MessageEncoderFlyweight;
import org.jspecify.annotations.Nullable;

/** A node's Aeron session with the hub, which its relay shares. */
final class AeronUplink extends AeronEndpoint implements Uplink {
  /** Aeron finds a restarted hub by itself. Dialling again is for one whose address has changed. */
  private static final long REDIAL_NANOS = SECONDS.toNanos(15);

  private static final long REDIAL_AFTER_FAILURE_NANOS = SECONDS.toNanos(1);

  private final SenderProtocol protocol;
  private final @Nullable InetSocketAddress hubAddress;
  private final @Nullable AeronHub localHub;
  private final Batch batch = new Batch(this::offer);
  private final List<ImageReader> readers = new ArrayList<>();
  private @Nullable Subscription subscription;
  private @Nullable AeronWire wire;
  private boolean wireConnected;
  private long nextDialNanos = System.nanoTime();

  private AeronUplink(
      SenderKey key, @Nullable InetSocketAddress hubAddress, @Nullable AeronHub localHub) {
    super(localHub == null ? null : localHub.driver);
    this.hubAddress = hubAddress;
    this.localHub = localHub;
    String where = hubAddress == null ? "in this process" : "at " + Addresses.describe(hubAddress);
    protocol =
        new SenderProtocol(workspace, key, "the ResourceManager " + where, System.nanoTime());
  }

  static Uplink connect(InetSocketAddress hub, SenderKey key) {
    return new AeronUplink(key, hub, null);
  }

  static Uplink inProcess(AeronHub hub, SenderKey key) {
    AeronUplink uplink = new AeronUplink(key, null, hub);
    try {
      int streamBack = hub.addNeighbour(uplink.waiter);
      String channel = CommonContext.IPC_CHANNEL;
      uplink.aeron.asyncAddSubscription(channel, streamBack, uplink::onImage, null);
      uplink.wire = new AeronWire(uplink, channel, STREAM, streamBack);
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
    if (hubAddress != null) {
      if (wire != null && status().state() != LinkStatus.State.UNREACHABLE) {
        nextDialNanos = now + REDIAL_NANOS;
      } else if (now - nextDialNanos >= 0) {
        dial(hubAddress, now);
      }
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
    boolean wasConnected = wireConnected;
    wireConnected = wire != null && !driver.isClosed() && wire.isConnected();
    if (wireConnected && !wasConnected) {
      protocol.onReconnect();
    }
    int work = 0;
    for (int i = readers.size() - 1; i >= 0; i--) {
      work += readers.get(i).poll();
      if (readers.get(i).isClosed()) {
        readers.remove(i);
      }
    }
    if (relay != null) {
      // The node's own frames go first, so that busy masters cannot starve its heartbeats.
      work += flushOwn() + relay.forward(batch);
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

  private int flushOwn() {
    return wireConnected ? protocol.flush(batch) : 0;
  }

  /** With the hub away, relayed frames are let go; their senders still have the messages. */
  private boolean offer(Frame frames, int length) {
    return !wireConnected || wire == null || wire.offer(frames, length);
  }

  private void dial(InetSocketAddress name, long now) {
    CloseHelper.closeAll(wire, subscription);
    wire = null;
    subscription = null;
    try {
      InetSocketAddress hub = Addresses.resolve(name);
      if (hub.getAddress().isAnyLocalAddress()) {
        hub = new InetSocketAddress(InetAddress.getLoopbackAddress(), hub.getPort());
      }
      InetAddress local = Addresses.localAddressTowards(hub);
      driver.sendFrom(local);
      subscription =
          aeron.addSubscription(Addresses.udpChannel(local, 0), STREAM, this::onImage, null);
      String channel = EmbeddedDriver.channelTo(hub.getAddress(), hub.getPort());
      wire = new AeronWire(this, channel, STREAM, AeronHub.portOf(subscription));
      nextDialNanos = now + REDIAL_NANOS;
    } catch (IOException | AeronException e) {
      nextDialNanos = now + REDIAL_AFTER_FAILURE_NANOS;
      protocol.setUnreachable(
          "cannot reach the ResourceManager at "
              + Addresses.describe(name)
              + ": "
              + e.getMessage());
    }
  }

  private void onImage(Image image) {
    readers.add(new ImageReader(image, workspace.rejections, this::onFrame));
  }

  private void onFrame(Frame frame) {
    if (frame.route() == 0) {
      protocol.receive(frame);
    } else if (relay != null) {
      relay.deliver(frame);
    }
  }
}
