package dev.heddle.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicLong;
import org.agrona.CloseHelper;
import org.agrona.collections.Int2ObjectHashMap;

/**
 * Carries the frames of many TCP connections over one pipe to the hub. It holds no key and believes
 * nothing in a frame but its length: answers find their way back by a connection number that it
 * pushes onto the frame's route, so one connection cannot draw off another's traffic.
 */
final class Relay implements AutoCloseable {
  private static final int MAX_CONNECTIONS = 16_384;

  /** A reader this far behind is cut off. It loses nothing: the hub sends again. */
  private static final int MAX_UNWRITTEN_BYTES = 4 << 20;

  /** A route has room for three: a node's relay, a relay daemon and the hub's own. */
  private static final int NUMBER_BITS = 21;

  private static final int NUMBER_MASK = (1 << NUMBER_BITS) - 1;
  private static final int ACCEPTS_PER_CYCLE = 64;
  private static final long ACCEPT_PAUSE_NANOS = MILLISECONDS.toNanos(100);

  private final Workspace workspace;
  private final Waiter waiter;
  private final ServerSocketChannel server;
  private final SelectionKey acceptKey;

  private final Int2ObjectHashMap<Connection> connections = new Int2ObjectHashMap<>();
  private final ArrayDeque<Connection> withInput = new ArrayDeque<>();
  private final ArrayDeque<Connection> withOutput = new ArrayDeque<>();
  private int lastNumber;
  private long acceptAgainNanos;
  private volatile int connectionCount;
  private final AtomicLong forwarded = new AtomicLong();

  private Relay(Workspace workspace, Waiter waiter, ServerSocketChannel server) throws IOException {
    this.workspace = workspace;
    this.waiter = waiter;
    this.server = server;
    acceptKey = waiter.register(server, SelectionKey.OP_ACCEPT, this::accept);
  }

  static Relay open(InetSocketAddress address, Workspace workspace, Waiter waiter) {
    ServerSocketChannel server = null;
    try {
      server = ServerSocketChannel.open();
      server.bind(Addresses.resolve(address), 4096).configureBlocking(false);
      return new Relay(workspace, waiter, server);
    } catch (IOException e) {
      CloseHelper.quietClose(server);
      throw Addresses.cannotListen("TCP", address, e);
    }
  }

  InetSocketAddress address() {
    return (InetSocketAddress) server.socket().getLocalSocketAddress();
  }

  /** Thread-safe. */
  RelayLoad load() {
    return new RelayLoad(connectionCount, forwarded.get());
  }

  /** Takes connections again, some time after it could not. */
  void tend(long nowNanos) {
    if (acceptKey.interestOps() == 0 && nowNanos - acceptAgainNanos >= 0) {
      acceptKey.interestOps(SelectionKey.OP_ACCEPT);
    }
  }

  /** Moves the frames that have been read, one each in turn, for as long as there is room. */
  int forward(Batch upstream) {
    int frames = 0;
    for (Connection next = withInput.peek(); next != null; next = withInput.peek()) {
      int length = next.socket.nextFrameLength();
      if (length > 0) {
        if (!upstream.makeRoom(length)) {
          break;
        }
        Frame frame = next.socket.takeFrame(upstream.next(), length);
        upstream.add(frame.route(frame.route() << NUMBER_BITS | next.number));
        withInput.add(next);
        frames++;
      } else {
        next.onInputExhausted(length);
      }
      withInput.remove();
    }
    forwarded.lazySet(forwarded.getPlain() + frames);
    return frames;
  }

  /** Queues a frame from the hub for the connection that its route names, if that is still open. */
  void deliver(Frame frame) {
    Connection connection = connections.get((int) frame.route() & NUMBER_MASK);
    if (connection == null) {
      return;
    }
    if (connection.socket.unwrittenBytes() > MAX_UNWRITTEN_BYTES) {
      workspace.rejections.add(Rejection.OVER_LIMIT, connection.name, "it has stopped reading");
      connection.close();
      return;
    }
    if (connection.socket.unwrittenBytes() == 0) {
      withOutput.add(connection);
    }
    frame.route(frame.route() >>> NUMBER_BITS);
    connection.socket.queue(frame.buffer, frame.start(), frame.length());
  }

  int flush() {
    int work = withOutput.size();
    for (Connection next = withOutput.poll(); next != null; next = withOutput.poll()) {
      try {
        next.socket.write();
      } catch (IOException e) {
        next.close();
      }
    }
    return work;
  }

  @Override
  public void close() {
    CloseHelper.quietClose(server);
    connections.values().forEach(connection -> connection.socket.close());
    connections.clear();
  }

  private void accept() {
    for (int i = 0; i < ACCEPTS_PER_CYCLE; i++) {
      SocketChannel channel = null;
      try {
        channel = server.accept();
        if (channel == null) {
          return;
        }
        if (connections.size() >= MAX_CONNECTIONS) {
          throw new IOException("a relay takes at most " + MAX_CONNECTIONS + " connections");
        }
        do {
          lastNumber = (lastNumber + 1) & NUMBER_MASK;
        } while (lastNumber == 0 || connections.containsKey(lastNumber));
        connections.put(lastNumber, new Connection(lastNumber, channel));
        connectionCount = connections.size();
      } catch (IOException e) {
        // Out of descriptors, the socket would stay ready and the thread would spin.
        CloseHelper.quietClose(channel);
        workspace.rejections.add(Rejection.OVER_LIMIT, "a new connection", e.toString());
        acceptKey.interestOps(0);
        acceptAgainNanos = System.nanoTime() + ACCEPT_PAUSE_NANOS;
        return;
      }
    }
  }

  private final class Connection {
    final int number;
    final String name;
    final FrameSocket socket;
    private boolean inputQueued;

    Connection(int number, SocketChannel channel) throws IOException {
      this.number = number;
      name = Addresses.describe((InetSocketAddress) channel.getRemoteAddress());
      socket = new FrameSocket(channel, waiter, this::onReady, workspace);
    }

    void onInputExhausted(int nextFrameLength) {
      inputQueued = false;
      if (nextFrameLength == FrameSocket.MALFORMED) {
        workspace.rejections.add(
            Rejection.MALFORMED_FRAME,
            name,
            "a frame's length is impossible; is it a Heddle client?");
        socket.discardInput();
        close();
      } else if (!socket.isOpen() && socket.discardInput()) {
        workspace.rejections.add(Rejection.MALFORMED_FRAME, name, "it closed in mid-frame");
      }
    }

    void close() {
      socket.close();
      connections.remove(number);
      connectionCount = connections.size();
    }

    private void onReady() {
      try {
        socket.read();
        socket.write();
      } catch (IOException e) {
        close();
      }
      if (!inputQueued) {
        inputQueued = true;
        withInput.add(this);
      }
    }
  }
}
