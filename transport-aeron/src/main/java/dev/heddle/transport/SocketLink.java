package dev.heddle.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.heddle.transport.LinkStatus.State;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.agrona.CloseHelper;
import org.agrona.sbe.MessageEncoderFlyweight;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A sender on a TCP socket. Callers write to it directly; its own thread reads and reconnects. */
final class SocketLink implements RelayLink {
  private static final long TICK_MILLIS = 100;
  private static final int CONNECT_TIMEOUT_MILLIS = 2000;
  private static final long REDIAL_NANOS = MILLISECONDS.toNanos(200);

  /** A relay's machine can vanish without closing the socket. */
  private static final long SILENT_SOCKET_NANOS = MILLISECONDS.toNanos(15_000);

  private static final int MAX_UNWRITTEN_BYTES = 128 << 10;

  private final List<InetSocketAddress> relays;
  private final LinkListener listener;
  private final Waiter waiter = new Waiter();

  // The lock guards everything below.
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition changed = lock.newCondition();
  private final Workspace workspace = new Workspace();
  private final FrameSocket.Scratch scratch = new FrameSocket.Scratch();
  private final Frame incoming = new Frame(Frame.MAX_BYTES);
  private final Batch batch = new Batch(this::queue);
  private final SenderProtocol protocol;
  private @Nullable FrameSocket socket;
  private long lastDialNanos = System.nanoTime() - REDIAL_NANOS;
  private int dials;
  private boolean closed;

  private SocketLink(List<InetSocketAddress> relays, SenderKey key, LinkListener listener) {
    this.relays = relays;
    this.listener = new Unlocked(listener);
    String hub = "the ResourceManager behind the relay at " + Addresses.describe(relays);
    protocol = new SenderProtocol(workspace, key, hub, System.nanoTime());
  }

  static RelayLink connect(
      List<InetSocketAddress> relays, SenderKey key, LinkListener listener, Duration timeout) {
    SocketLink link = new SocketLink(relays, key, listener);
    Thread thread = new Thread(link::run, "heddle-link");
    thread.setDaemon(true);
    thread.start();
    LinkStatus status = link.awaitAnswer(timeout);
    if (status.isConnected()) {
      return link;
    }
    link.close();
    throw new TransportException(
        status.state() == State.CONNECTING
            ? "no answer after " + timeout.toMillis() + " ms of " + status.detail()
            : status.detail(),
        null);
  }

  @Override
  public LinkStatus status() {
    return protocol.status();
  }

  @Override
  public boolean isWritable() {
    lock.lock();
    try {
      return !closed && protocol.isWritable();
    } finally {
      lock.unlock();
    }
  }

  @Override
  public boolean send(MessageEncoderFlyweight message) {
    lock.lock();
    try {
      boolean taken = !closed && protocol.send(message);
      flush();
      return taken;
    } finally {
      lock.unlock();
    }
  }

  @Override
  public boolean awaitAcknowledged(Duration timeout) throws InterruptedException {
    lock.lock();
    try {
      long resets = protocol.lossyResets();
      protocol.probeWhenSent();
      flush();
      long left = timeout.toNanos();
      while (!closed
          && left > 0
          && !protocol.isAcknowledged()
          && resets == protocol.lossyResets()) {
        left = changed.awaitNanos(left);
      }
      return protocol.isAcknowledged() && resets == protocol.lossyResets();
    } finally {
      lock.unlock();
    }
  }

  @Override
  public void close() {
    lock.lock();
    try {
      closed = true;
      if (socket != null) {
        socket.close();
      }
      changed.signalAll();
    } finally {
      lock.unlock();
    }
    waiter.wakeup();
  }

  private LinkStatus awaitAnswer(Duration timeout) {
    lock.lock();
    try {
      long left = timeout.toNanos();
      while (left > 0
          && (status().state() == State.CONNECTING || status().state() == State.UNREACHABLE)) {
        left = changed.awaitNanos(left);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      lock.unlock();
    }
    return status();
  }

  private void run() {
    try (waiter) {
      while (cycle()) {
        waiter.await(TICK_MILLIS);
      }
    } finally {
      close();
    }
  }

  private boolean cycle() {
    lock.lock();
    try {
      long now = System.nanoTime();
      protocol.tick(now, listener);
      FrameSocket current = socket;
      if (closed) {
        return false;
      } else if (current != null) {
        read(current, now);
      } else if (now - lastDialNanos >= REDIAL_NANOS) {
        for (int left = relays.size(); left > 0 && socket == null && !closed; left--) {
          dial(relays.get(Math.floorMod(dials++, relays.size())));
        }
      }
      flush();
      workspace.throwDeferred();
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(SocketLink.class).error("A listener of {} failed", protocol.id(), e);
    } finally {
      changed.signalAll();
      lock.unlock();
    }
    return true;
  }

  private void dial(InetSocketAddress relay) {
    SocketChannel channel = null;
    try {
      lock.unlock();
      try {
        channel = SocketChannel.open();
        channel.socket().connect(Addresses.resolve(relay), CONNECT_TIMEOUT_MILLIS);
        if (channel.getLocalAddress().equals(channel.getRemoteAddress())) {
          // TCP lets a socket that was given the absent relay's port connect to itself.
          channel.socket().setSoLinger(true, 0);
          throw new IOException("Connection refused");
        }
      } finally {
        lock.lock();
        lastDialNanos = System.nanoTime();
      }
      socket = new FrameSocket(channel, waiter, () -> {}, workspace.pages, scratch);
      batch.clear();
      protocol.onReconnect();
    } catch (IOException e) {
      CloseHelper.quietClose(channel);
      setUnreachable(e);
    }
  }

  private void read(FrameSocket current, long now) {
    try {
      current.read();
      for (int length = current.nextFrameLength();
          length != 0;
          length = current.nextFrameLength()) {
        if (length == FrameSocket.MALFORMED) {
          throw new IOException("what answers there is not a Heddle relay");
        }
        protocol.receive(current.takeFrame(incoming, length));
      }
      if (status().state() == State.UNREACHABLE
          && (relays.size() > 1 || now - lastDialNanos >= SILENT_SOCKET_NANOS)) {
        hangUp(current);
      }
    } catch (IOException e) {
      hangUp(current);
      setUnreachable(e);
    }
  }

  private void hangUp(FrameSocket current) {
    current.close();
    current.discardInput();
    socket = null;
  }

  private void setUnreachable(IOException cause) {
    String why = cause.getMessage() == null ? "the connection was closed" : cause.getMessage();
    protocol.setUnreachable("cannot reach the relay at " + Addresses.describe(relays) + ": " + why);
  }

  private void flush() {
    FrameSocket current = socket;
    if (current == null || closed) {
      return;
    }
    protocol.flush(batch);
    batch.transmit();
    try {
      boolean wasBlocked = current.isAwaitingRoom();
      current.write();
      if (current.isAwaitingRoom() && !wasBlocked) {
        waiter.wakeup();
      }
    } catch (IOException e) {
      // The link's thread meets the same failure as it reads.
      waiter.wakeup();
    }
  }

  private boolean queue(Frame frames, int length) {
    if (socket == null || socket.unwrittenBytes() >= MAX_UNWRITTEN_BYTES) {
      return false;
    }
    socket.queue(frames.buffer, 0, length);
    return true;
  }

  /** Lets go of the lock for each callback, so that callers may send while holding their own. */
  private final class Unlocked implements LinkListener {
    private final LinkListener target;

    Unlocked(LinkListener target) {
      this.target = target;
    }

    @Override
    public void onMessage(Message message) {
      if (!closed) {
        lock.unlock();
        try {
          target.onMessage(message);
        } finally {
          lock.lock();
        }
      }
    }

    @Override
    public void onReset() {
      call(target::onReset);
    }

    @Override
    public void onWritable() {
      call(target::onWritable);
    }

    @Override
    public void onStatus(LinkStatus status) {
      changed.signalAll();
      call(() -> target.onStatus(status));
    }

    private void call(Runnable callback) {
      if (!closed) {
        lock.unlock();
        try {
          callback.run();
        } finally {
          lock.lock();
        }
      }
    }
  }
}
