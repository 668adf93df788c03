package dev.heddle.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Objects;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** A TCP connection to one of several relays, which are tried in turn. It never blocks on them. */
final class SocketLane implements Lane {
  /** Hears from {@link #keepDialled} and {@link #poll}. */
  interface Listener {
    /** Whatever was in the last connection is lost. */
    void onConnected();

    void onFrame(Frame frame);

    /** The lane has hung up. */
    void onFailure(String detail);

    /** Runs in the waiter's dispatch, when there is something to poll for. */
    default void onReady() {}
  }

  private static final long CONNECT_NANOS = MILLISECONDS.toNanos(2000);
  private static final long ROUND_PAUSE_NANOS = MILLISECONDS.toNanos(200);

  /** A relay's machine can vanish without closing the socket. */
  private static final long SILENT_SOCKET_NANOS = MILLISECONDS.toNanos(15_000);

  private static final int MAX_UNWRITTEN_BYTES = 128 << 10;

  private final List<InetSocketAddress> relays;
  private final Workspace workspace;
  private final Waiter waiter;
  private final Listener listener;

  private @Nullable SocketChannel connecting;
  private @Nullable FrameSocket socket;
  private int dials;
  private long lastDialNanos = System.nanoTime() - ROUND_PAUSE_NANOS;
  private boolean ready;

  SocketLane(
      List<InetSocketAddress> relays, Workspace workspace, Waiter waiter, Listener listener) {
    this.relays = relays;
    this.workspace = workspace;
    this.waiter = waiter;
    this.listener = listener;
  }

  /** Takes the next step towards a connection, if there is none. */
  void keepDialled(long nowNanos) {
    // A relay that accepts and then hangs up must not be dialled in a tight loop either.
    for (int left = relays.size(); left > 0 && socket == null; left--) {
      try {
        SocketChannel channel = connecting;
        if (channel == null) {
          if (dials % relays.size() == 0 && nowNanos - lastDialNanos < ROUND_PAUSE_NANOS) {
            return;
          }
          channel = dial(nowNanos);
        }
        if (channel.finishConnect()) {
          adopt(channel);
        } else if (nowNanos - lastDialNanos < CONNECT_NANOS) {
          return;
        } else {
          throw new IOException("Connect timed out");
        }
      } catch (IOException e) {
        fail(e);
      }
    }
  }

  /** The hub does not answer through this relay, so another may do better. */
  void leaveSilentRelay(long nowNanos) {
    if (socket != null && (relays.size() > 1 || nowNanos - lastDialNanos >= SILENT_SOCKET_NANOS)) {
      hangUp();
    }
  }

  @Override
  public boolean isConnected() {
    return socket != null;
  }

  /** Whether the socket has yet to take all that was offered. */
  boolean isAwaitingRoom() {
    return socket != null && socket.isAwaitingRoom();
  }

  @Override
  public boolean offer(Frame frames, int length) {
    FrameSocket open = socket;
    if (open == null || open.unwrittenBytes() >= MAX_UNWRITTEN_BYTES) {
      return false;
    }
    open.queue(frames.buffer, 0, length);
    try {
      open.write();
    } catch (IOException e) {
      // The socket is readable now, and the next poll meets the same failure.
    }
    return true;
  }

  @Override
  public int poll() {
    FrameSocket open = socket;
    if (open == null || !ready) {
      return 0;
    }
    ready = false;
    try {
      open.read();
      open.write();
      for (int length; (length = open.nextFrameLength()) != 0; ) {
        if (length == FrameSocket.MALFORMED) {
          throw new IOException("what answers there is not a Heddle relay");
        }
        listener.onFrame(open.takeFrame(workspace.incoming, length));
      }
    } catch (IOException e) {
      fail(e);
    }
    return 1;
  }

  @Override
  public void hangUp() {
    CloseHelper.quietClose(connecting);
    connecting = null;
    if (socket != null) {
      socket.close();
      socket.discardInput();
      socket = null;
    }
  }

  private SocketChannel dial(long nowNanos) throws IOException {
    InetSocketAddress relay = relays.get(dials);
    dials = (dials + 1) % relays.size();
    lastDialNanos = nowNanos;
    SocketChannel channel = SocketChannel.open();
    connecting = channel;
    channel.configureBlocking(false);
    channel.connect(Addresses.resolve(relay));
    waiter.register(channel, SelectionKey.OP_CONNECT, (Runnable) listener::onReady);
    return channel;
  }

  private void adopt(SocketChannel channel) throws IOException {
    if (channel.getLocalAddress().equals(channel.getRemoteAddress())) {
      // TCP lets a socket that was given the absent relay's port connect to itself.
      channel.socket().setSoLinger(true, 0);
      throw new IOException("Connection refused");
    }
    socket = new FrameSocket(channel, waiter, this::onReady, workspace);
    connecting = null;
    listener.onConnected();
  }

  private void onReady() {
    ready = true;
    listener.onReady();
  }

  private void fail(IOException cause) {
    hangUp();
    String why = Objects.requireNonNullElse(cause.getMessage(), "the connection was closed");
    listener.onFailure("cannot reach the relay at " + Addresses.describe(relays) + ": " + why);
  }
}
