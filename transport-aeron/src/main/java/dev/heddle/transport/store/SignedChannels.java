package dev.heddle.transport.store;

import dev.heddle.transport.WatchedEndpoints;
import io.aeron.driver.DataPacketDispatcher;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.media.PortManager;
import io.aeron.driver.media.UdpChannel;
import io.aeron.protocol.DataHeaderFlyweight;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Selector;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import javax.crypto.Mac;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.status.AtomicCounter;

/**
 * Aeron's UDP endpoints, with a signature after every datagram that sets a stream up or carries its
 * data. Aeron has no hook for all that receivers send back, so flow control is not signed. The
 * sockets also wake the store's thread.
 */
final class SignedChannels implements PortManager {
  private static final int SIGNATURE_BYTES = 16;
  private static final int MAX_DATAGRAM_BYTES = Engine.MTU + SIGNATURE_BYTES;

  private final StoreOptions options;
  private final InetAddress host;
  private final Selector selector;
  private final WatchedEndpoints watched;
  private final byte[] scratch = new byte[MAX_DATAGRAM_BYTES];
  private List<byte[]> keys = List.of();
  private List<Mac> macs = List.of();

  SignedChannels(StoreOptions options, Selector selector) {
    this.selector = selector;
    watched = new WatchedEndpoints(selector, 2 * Engine.TERM_BYTES);
    this.options = options;
    host = options.members.get(options.self).getAddress();
  }

  void install(MediaDriver.Context context) {
    context
        .senderPortManager(this)
        .receiverPortManager(this)
        .sendChannelEndpointSupplier(Sender::new)
        .receiveChannelEndpointSupplier(Receiver::new);
  }

  @Override
  public InetSocketAddress getManagedPort(UdpChannel channel, InetSocketAddress wanted) {
    try {
      // A closed socket keeps its port until each selector that watched it has run.
      selector.selectNow(key -> {});
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new InetSocketAddress(host, wanted.getPort());
  }

  @Override
  public void freeManagedPort(InetSocketAddress address) {}

  private List<Mac> macs() {
    if (!keys.equals(options.keys())) {
      keys = options.keys();
      macs = keys.stream().map(key -> Seal.hmac(Seal.derive(key, "datagrams"))).toList();
    }
    return macs;
  }

  private byte[] signatureOfScratch(Mac mac, int length) {
    mac.update(scratch, 0, length);
    return Arrays.copyOf(mac.doFinal(), SIGNATURE_BYTES);
  }

  private final class Sender extends WatchedEndpoints.Sender {
    Sender(UdpChannel channel, AtomicCounter status, MediaDriver.Context context) {
      super(watched, channel, status, context);
    }

    @Override
    public int send(ByteBuffer datagram) {
      int length = datagram.remaining();
      datagram.get(scratch, 0, length);
      System.arraycopy(
          signatureOfScratch(macs().get(0), length), 0, scratch, length, SIGNATURE_BYTES);
      return Math.min(length, super.send(ByteBuffer.wrap(scratch, 0, length + SIGNATURE_BYTES)));
    }
  }

  private final class Receiver extends WatchedEndpoints.Receiver {
    Receiver(
        UdpChannel channel,
        DataPacketDispatcher dispatcher,
        AtomicCounter status,
        MediaDriver.Context context) {
      super(watched, channel, dispatcher, status, context);
    }

    @Override
    public boolean isValidFrame(UnsafeBuffer datagram, int signedLength) {
      int length = signedLength - SIGNATURE_BYTES;
      if (length <= 0 || signedLength > MAX_DATAGRAM_BYTES) {
        return false;
      }
      datagram.getBytes(0, scratch, 0, signedLength);
      byte[] signature = Arrays.copyOfRange(scratch, length, signedLength);
      for (Mac mac : macs()) {
        if (MessageDigest.isEqual(signatureOfScratch(mac, length), signature)) {
          return super.isValidFrame(datagram, length);
        }
      }
      return false;
    }

    @Override
    public int onDataPacket(
        DataHeaderFlyweight header,
        UnsafeBuffer buffer,
        int signedLength,
        InetSocketAddress source,
        int index) {
      return super.onDataPacket(header, buffer, signedLength - SIGNATURE_BYTES, source, index);
    }
  }
}
