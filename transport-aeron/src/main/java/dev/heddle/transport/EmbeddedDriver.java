package dev.heddle.transport;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.aeron.Aeron;
import io.aeron.driver.DataPacketDispatcher;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.media.PortManager;
import io.aeron.driver.media.UdpChannel;
import io.aeron.protocol.SetupFlyweight;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.agrona.concurrent.AgentInvoker;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.status.AtomicCounter;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An Aeron driver with no thread of its own, whose sockets wake its owner's {@link Waiter}. */
final class EmbeddedDriver implements AutoCloseable {

  static final int TERM_BYTES = 64 << 10;
  static final int LOCAL_MTU = TERM_BYTES / 8;
  private static final int RECEIVE_BUFFER_BYTES = 4 << 20;

  private static final Logger LOG = LoggerFactory.getLogger(EmbeddedDriver.class);

  final DriverTurns turns;

  private final WatchedEndpoints watched;
  private final Rejections rejections;
  private final InvokedDriver driver;
  private InetAddress localAddress = InetAddress.getLoopbackAddress();
  private final Map<InetSocketAddress, InetAddress> localAddresses = new HashMap<>();
  private @Nullable Admissions admissions;
  private @Nullable SenderProtocol introducer;
  private boolean hasSockets;
  private volatile long nextLogNanos = System.nanoTime();
  private volatile boolean closed;

  EmbeddedDriver(Waiter waiter, Rejections rejections, int maxSessions) {
    watched = new WatchedEndpoints(waiter.selector, RECEIVE_BUFFER_BYTES);
    this.rejections = rejections;
    driver = new InvokedDriver(context -> configure(context.streamSessionLimit(maxSessions)));
    turns = new DriverTurns(invoker(), this::log);
  }

  /** A channel to send on. A frame fits one datagram unless a real network lies between. */
  static String channelTo(InetAddress address, int port) {
    return Addresses.udpChannel(address, port)
        + (address.isLoopbackAddress() ? "|mtu=" + LOCAL_MTU : "");
  }

  /** Sets the address that new publications bind, in place of the wildcard. */
  void sendFrom(InetAddress address) {
    localAddress = address;
  }

  /** The same, for the publications to one address. */
  void sendFrom(InetAddress address, InetSocketAddress to) {
    localAddresses.put(to, address);
  }

  void admitBy(Admissions admissions) {
    this.admissions = admissions;
  }

  /** Has each set-up datagram carry this sender's signature of its session's id. */
  void introduceWith(SenderProtocol sender) {
    introducer = sender;
  }

  /** False until a UDP channel is opened, so always for IPC. */
  boolean hasSockets() {
    return hasSockets;
  }

  AgentInvoker invoker() {
    return driver.invoker();
  }

  boolean isClosed() {
    return closed;
  }

  /**
   * Makes a client with no thread.
   *
   * @param runsDriver whether it will be used on the thread that runs the driver
   */
  synchronized Aeron newClient(boolean runsDriver) {
    if (closed) {
      throw new IllegalStateException("the hub is closed");
    }
    Aeron.Context context = driver.clientContext().errorHandler(this::log);
    return Aeron.connect(runsDriver ? context.driverAgentInvoker(invoker()) : context);
  }

  void log(Throwable error) {
    long now = System.nanoTime();
    if (!closed && now - nextLogNanos >= 0) {
      nextLogNanos = now + Rejections.LOG_INTERVAL_NANOS;
      LOG.warn("Aeron: {}", error.toString());
    }
    LOG.debug("Aeron reported an error", error);
  }

  @Override
  public synchronized void close() {
    closed = true;
    driver.close();
  }

  private void configure(MediaDriver.Context context) {
    context
        .publicationTermBufferLength(TERM_BYTES)
        .ipcTermBufferLength(TERM_BYTES)
        .ipcMtuLength(LOCAL_MTU)

        // A receiver reports five times a second. An uplink leaves a hub that has stopped doing so.
        .publicationConnectionTimeoutNs(SECONDS.toNanos(1))
        .imageLivenessTimeoutNs(SECONDS.toNanos(5))
        .publicationLingerTimeoutNs(SECONDS.toNanos(1))
        .senderPortManager(new LocalPorts())
        .sendChannelEndpointSupplier(WatchedSender::new)
        .receiveChannelEndpointSupplier(WatchedReceiver::new)
        .errorHandler(this::log);
  }

  /** Unlike {@code interface=}, works for an address that no interface lists, such as 127.0.0.2. */
  private final class LocalPorts implements PortManager {
    @Override
    public InetSocketAddress getManagedPort(UdpChannel channel, InetSocketAddress wildcard) {
      InetAddress local = localAddresses.getOrDefault(channel.remoteData(), localAddress);
      return local.isAnyLocalAddress() ? wildcard : new InetSocketAddress(local, 0);
    }

    @Override
    public void freeManagedPort(InetSocketAddress address) {
      // The kernel chose it.
    }
  }

  private final class WatchedSender extends WatchedEndpoints.Sender {
    private final SetupFlyweight setup = new SetupFlyweight();

    WatchedSender(UdpChannel channel, AtomicCounter status, MediaDriver.Context context) {
      super(watched, channel, status, context);
    }

    @Override
    void onReadable() {
      turns.sendAll();
    }

    @Override
    public int send(ByteBuffer datagram) {
      int length = datagram.remaining();
      if (introducer == null
          || length != SetupFlyweight.HEADER_LENGTH
          || datagram.get(datagram.position() + SetupFlyweight.TYPE_FIELD_OFFSET)
              != SetupFlyweight.HDR_TYPE_SETUP) {
        return super.send(datagram);
      }
      ByteBuffer introduced = ByteBuffer.allocate(length + Frame.MIN_BYTES).put(datagram);
      setup.wrap(introduced);
      introduced.put(introducer.introduce(new Frame(Frame.MIN_BYTES), setup.sessionId()).bytes);
      return Math.min(length, super.send(introduced.flip()));
    }
  }

  private final class WatchedReceiver extends WatchedEndpoints.Receiver {
    WatchedReceiver(
        UdpChannel channel,
        DataPacketDispatcher dispatcher,
        AtomicCounter status,
        MediaDriver.Context context) {
      super(watched, channel, dispatcher, status, context);
      hasSockets = true;
    }

    @Override
    void onReadable() {
      turns.onData();
    }

    @Override
    public boolean isValidFrame(UnsafeBuffer datagram, int length) {
      boolean valid = super.isValidFrame(datagram, length);
      if (!valid) {
        rejections.add(Rejection.MALFORMED_FRAME, "a UDP socket", "a datagram is not Aeron's");
      }
      return valid;
    }

    /** The other end names the size of the files to map, before it has proved anything. */
    @Override
    public void onSetupMessage(
        SetupFlyweight setup,
        UnsafeBuffer buffer,
        int length,
        InetSocketAddress source,
        int index) {
      if (setup.termLength() != TERM_BYTES) {
        rejections.add(Rejection.OVER_LIMIT, source, "its Aeron terms are not of 64 KiB");
      } else if (admissions != null && !admissions.admit(setup.sessionId(), buffer, length)) {
        rejections.add(Rejection.OVER_LIMIT, source, "too many sessions have proved no key");
      } else {
        turns.needUpkeep();
        super.onSetupMessage(setup, buffer, length, source, index);
      }
    }
  }
}
