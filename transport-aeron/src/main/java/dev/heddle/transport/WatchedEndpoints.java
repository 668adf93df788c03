package dev.heddle.transport;

import io.aeron.driver.DataPacketDispatcher;
import io.aeron.driver.DriverConductorProxy;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.media.ReceiveChannelEndpoint;
import io.aeron.driver.media.ReceiveDestinationTransport;
import io.aeron.driver.media.SendChannelEndpoint;
import io.aeron.driver.media.UdpChannel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardSocketOptions;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import org.agrona.concurrent.status.AtomicCounter;
import org.jspecify.annotations.Nullable;

/**
 * Aeron's UDP endpoints with their sockets in a selector, so that the thread that runs the driver
 * can block until a datagram arrives.
 */
public final class WatchedEndpoints {
  private final Selector selector;
  private final int receiveBufferBytes;

  public WatchedEndpoints(Selector selector, int receiveBufferBytes) {
    this.selector = selector;
    this.receiveBufferBytes = receiveBufferBytes;
  }

  private void watch(@Nullable DatagramChannel channel, @Nullable Runnable attachment) {
    try {
      if (channel != null) {
        channel.register(selector, SelectionKey.OP_READ, attachment);
        // The kernel grants what it will. Asked through Aeron, a shortfall is a warning on stderr.
        channel.setOption(StandardSocketOptions.SO_RCVBUF, receiveBufferBytes);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The socket of a publication, on which flow control comes back. */
  public static class Sender extends SendChannelEndpoint {
    private final WatchedEndpoints watched;

    public Sender(
        WatchedEndpoints watched,
        UdpChannel channel,
        AtomicCounter status,
        MediaDriver.Context context) {
      super(channel, status, context);
      this.watched = watched;
    }

    @Override
    public final void openChannel(DriverConductorProxy conductor) {
      super.openChannel(conductor);
      watched.watch(receiveDatagramChannel(), this::onReadable);
    }

    /** It is the attachment of the socket's key, for whoever selects to run. */
    void onReadable() {}
  }

  /** The socket of a subscription, or those of its destinations. */
  public static class Receiver extends ReceiveChannelEndpoint {
    private final WatchedEndpoints watched;

    public Receiver(
        WatchedEndpoints watched,
        UdpChannel channel,
        DataPacketDispatcher dispatcher,
        AtomicCounter status,
        MediaDriver.Context context) {
      super(channel, dispatcher, status, context);
      this.watched = watched;
    }

    @Override
    public final void openChannel(DriverConductorProxy conductor) {
      super.openChannel(conductor);
      watched.watch(receiveDatagramChannel(), this::onReadable);
    }

    @Override
    public final int addDestination(ReceiveDestinationTransport transport) {
      watched.watch(transport.receiveDatagramChannel(), this::onReadable);
      return super.addDestination(transport);
    }

    /** It is the attachment of the socket's key, for whoever selects to run. */
    void onReadable() {}
  }
}
