package dev.heddle.transport;

import dev.heddle.transport.LinkStatus.State;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.agrona.sbe.MessageEncoderFlyweight;
import org.slf4j.LoggerFactory;

/** A sender on a TCP socket. Callers write to it directly; its own thread reads and reconnects. */
final class SocketLink implements RelayLink {
  private static final long TICK_MILLIS = 100;

  private final LinkListener listener;
  private final Waiter waiter = new Waiter();

  // The lock guards everything below.
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition changed = lock.newCondition();
  private final Workspace workspace = new Workspace();
  private final SenderProtocol protocol;
  private final SocketLane lane;
  private final Batch batch;
  private boolean closed;

  private SocketLink(List<InetSocketAddress> relays, SenderKey key, LinkListener listener) {
    this.listener = new Unlocked(listener);
    String hub = "the ResourceManager behind the relay at " + Addresses.describe(relays);
    protocol = new SenderProtocol(workspace, key, hub, System.nanoTime());
    lane = new SocketLane(relays, workspace, waiter, new LaneEvents());
    batch = new Batch(lane);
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
      lane.hangUp();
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
      try {
        while (cycle()) {
          waiter.await(TICK_MILLIS);
        }
      } finally {
        close();
      }
    }
  }

  private boolean cycle() {
    lock.lock();
    try {
      long now = System.nanoTime();
      protocol.tick(now, listener);
      if (closed) {
        return false;
      }
      waiter.dispatch();
      lane.poll();
      if (status().state() == State.UNREACHABLE) {
        lane.leaveSilentRelay(now);
      }
      if (!closed) {
        lane.keepDialled(now);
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

  private void flush() {
    if (lane.isConnected()) {
      boolean wasBlocked = lane.isAwaitingRoom();
      protocol.flush(batch);
      batch.transmit();
      if (lane.isAwaitingRoom() && !wasBlocked) {
        waiter.wakeup();
      }
    }
  }

  private final class LaneEvents implements SocketLane.Listener {
    @Override
    public void onConnected() {
      batch.clear();
      protocol.onReconnect();
    }

    @Override
    public void onFrame(Frame frame) {
      protocol.receive(frame);
    }

    @Override
    public void onFailure(String detail) {
      protocol.setUnreachable(detail);
    }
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
