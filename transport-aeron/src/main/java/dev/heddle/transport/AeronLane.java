package dev.heddle.transport;

import io.aeron.CommonContext;
import io.aeron.Image;
import io.aeron.Subscription;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** An uplink's way to one hub and back. Aeron keeps knocking for as long as nobody listens. */
final class AeronLane implements Lane {
  /** Takes each batch that arrives, and says whether it was well formed. */
  interface Reader {
    boolean read(Lane from, Frame frames, int length);
  }

  private final AeronEndpoint owner;
  private final Batch.Wire handler;
  private final List<ImageReader> readers = new ArrayList<>();
  private @Nullable Subscription subscription;
  private @Nullable AeronWire wire;

  AeronLane(AeronEndpoint owner, Reader reader) {
    this.owner = owner;
    this.handler = (frames, length) -> reader.read(this, frames, length);
  }

  void openInProcess(int streamBack) {
    String channel = CommonContext.IPC_CHANNEL;
    owner.aeron.asyncAddSubscription(channel, streamBack, this::onImage, null);
    wire = new AeronWire(owner, channel, AeronEndpoint.STREAM, streamBack);
  }

  /** Looks the name up afresh, and replaces any earlier session. */
  void dial(InetSocketAddress name) throws IOException {
    hangUp();
    InetSocketAddress hub = Addresses.resolve(name);
    if (hub.getAddress().isAnyLocalAddress()) {
      hub = new InetSocketAddress(InetAddress.getLoopbackAddress(), hub.getPort());
    }
    InetAddress local = Addresses.localAddressTowards(hub);
    owner.driver.sendFrom(local, hub);
    subscription =
        owner.aeron.addSubscription(
            Addresses.udpChannel(local, 0), AeronEndpoint.STREAM, this::onImage, null);
    String channel = EmbeddedDriver.channelTo(hub.getAddress(), hub.getPort());
    wire = new AeronWire(owner, channel, AeronEndpoint.STREAM, AeronHub.portOf(subscription));
  }

  boolean isDialled() {
    return wire != null;
  }

  @Override
  public boolean isConnected() {
    return wire != null && !owner.driver.isClosed() && wire.isConnected();
  }

  @Override
  public boolean offer(Frame frames, int length) {
    return wire != null && wire.offer(frames, length);
  }

  @Override
  public int poll() {
    int work = 0;
    for (int i = readers.size() - 1; i >= 0; i--) {
      work += readers.get(i).poll();
      if (readers.get(i).isClosed()) {
        readers.remove(i);
      }
    }
    return work;
  }

  @Override
  public void hangUp() {
    CloseHelper.closeAll(wire, subscription);
    wire = null;
    subscription = null;
  }

  private void onImage(Image image) {
    readers.add(new ImageReader(image, owner, handler));
  }
}
