package dev.heddle.hadoop;

import dev.heddle.config.Network;
import dev.heddle.config.Printable;
import dev.heddle.config.SecuritySettings;
import dev.heddle.runtime.Audit;
import dev.heddle.runtime.Halt;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.io.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stands before a Hadoop RPC server, and passes a request on only once all of it has arrived.
 * Hadoop's reader allocates whatever length a request claims, and ends the process when memory runs
 * out, so a few clients that claim much and then stall would take the daemon down. Here a client
 * costs what it has really sent.
 */
final class FrameGate implements AutoCloseable {
  static final int MAX_REQUEST_BYTES = 16 << 20;

  /** For the unfinished requests of all clients. Past it, the largest is dropped. */
  private static final long MAX_BUFFERED_BYTES = 64 << 20;

  private static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(60);
  private static final long SWEEP_MILLIS = 5000;
  private static final int PREAMBLE_BYTES = 7;
  private static final int SMALL_BUFFER_BYTES = 1024;
  private static final int BACKLOG = 1024;
  private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);
  private static final Logger log = LoggerFactory.getLogger(FrameGate.class);

  private final InetSocketAddress server;
  private final List<Network> networks;
  private final Selector selector;
  private final ServerSocketChannel listener;
  private final SelectionKey accepting;
  private final Set<Client> clients = new HashSet<>();
  private final ByteBuffer scratch = ByteBuffer.allocate(64 << 10);
  private final Thread thread = Halt.threads("hadoop-gate").newThread(this::run);
  private long buffered;
  private volatile boolean closed;

  /**
   * @param networks those from which it takes connections; none for all
   */
  FrameGate(InetSocketAddress address, InetSocketAddress server, List<Network> networks)
      throws IOException {
    this.networks = networks;
    this.server = server;
    selector = Selector.open();
    listener = ServerSocketChannel.open();
    try {
      listener.setOption(StandardSocketOptions.SO_REUSEADDR, true).bind(address, BACKLOG);
      accepting = listener.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
    } catch (IOException e) {
      IOUtils.cleanupWithLogger(null, listener, selector);
      throw e;
    }
    thread.start();
  }

  int port() {
    return listener.socket().getLocalPort();
  }

  @Override
  public void close() {
    closed = true;
    selector.wakeup();
    try {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() {
    try {
      for (long swept = System.nanoTime(); !closed; ) {
        selector.select(this::handle, SWEEP_MILLIS);
        long now = System.nanoTime();
        if (now - swept > TimeUnit.MILLISECONDS.toNanos(SWEEP_MILLIS)) {
          swept = now;
          accepting.interestOps(SelectionKey.OP_ACCEPT);
          clients.stream().filter(client -> client.stalls(now)).toList().forEach(Client::drop);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      List.copyOf(clients).forEach(Client::drop);
      IOUtils.cleanupWithLogger(null, listener, selector);
    }
  }

  private void handle(SelectionKey key) {
    if (key.attachment() instanceof Client client) {
      try {
        if (key.isValid()) {
          client.pump();
        }
      } catch (IOException e) {
        client.drop();
      }
      while (buffered > MAX_BUFFERED_BYTES) {
        Collections.max(clients, Comparator.comparingInt(each -> each.request.capacity())).drop();
      }
    } else {
      accept();
    }
  }

  private void accept() {
    SocketChannel channel = null;
    try {
      channel = listener.accept();
      if (channel == null) {
        return;
      }
      InetAddress from = channel.socket().getInetAddress();
      if (Network.admit(networks, from)) {
        clients.add(new Client(channel));
      } else {
        channel.close();
        Audit.refusal(
            Map.of(
                "action",
                "Hadoop RPC on port " + port(),
                "outcome",
                "refused",
                "address",
                from.getHostAddress(),
                "reason",
                "it is not in " + SecuritySettings.SIMPLE_NETWORKS));
      }
    } catch (IOException e) {
      IOUtils.cleanupWithLogger(null, channel);
      if (channel == null) {
        // Out of file descriptors, most likely. The next sweep frees some, and tries again.
        log.warn("Port {} takes no connections for now: {}", port(), Printable.reason(e));
        accepting.interestOps(0);
      }
    }
  }

  private final class Client {
    private final SocketChannel channel;
    private final SelectionKey key;
    private @Nullable SelectionKey upstream;

    /** The preamble, or a request's length and then its bytes. */
    private ByteBuffer request = NOTHING;

    private int wanted = PREAMBLE_BYTES;
    private boolean greeted;
    private boolean whole;
    private ByteBuffer unsentAnswer = NOTHING;
    private long lastProgress = System.nanoTime();

    Client(SocketChannel channel) throws IOException {
      this.channel = channel;
      key = register(channel, SelectionKey.OP_READ);
    }

    /** Moves what can be moved, one step each way, so that no client holds the thread. */
    void pump() throws IOException {
      if (!whole && !unsentAnswer.hasRemaining()) {
        readRequest();
      }
      if (whole && upstream == null) {
        connect();
      }
      boolean connecting = false;
      if (upstream != null) {
        SocketChannel behind = (SocketChannel) upstream.channel();
        connecting = !behind.finishConnect();
        if (!connecting) {
          passRequest(behind);
          passAnswer(behind);
        }
        upstream.interestOps(
            connecting
                ? SelectionKey.OP_CONNECT
                : (whole ? SelectionKey.OP_WRITE : 0)
                    | (unsentAnswer.hasRemaining() ? 0 : SelectionKey.OP_READ));
      }
      // A client that leaves its answers unread gets to ask nothing more.
      key.interestOps(
          unsentAnswer.hasRemaining() ? SelectionKey.OP_WRITE : whole ? 0 : SelectionKey.OP_READ);
    }

    /** An established connection may idle between calls. */
    boolean stalls(long now) {
      boolean busy = !greeted || request.position() > 0 || whole || unsentAnswer.hasRemaining();
      return busy && now - lastProgress > STALL_NANOS;
    }

    void drop() {
      clients.remove(this);
      replaceBuffer(NOTHING);
      IOUtils.cleanupWithLogger(null, channel, upstream == null ? null : upstream.channel());
    }

    private void readRequest() throws IOException {
      while (true) {
        if (request.position() == request.capacity()) {
          int larger = Math.max(SMALL_BUFFER_BYTES, Math.min(wanted, 2 * request.capacity()));
          replaceBuffer(ByteBuffer.allocate(larger).put(request.flip()));
        }
        int limit = Math.min(request.capacity(), request.position() + scratch.capacity());
        int read = channel.read(request.limit(Math.min(wanted, limit)));
        if (read < 0) {
          throw new EOFException();
        } else if (read == 0) {
          return;
        }
        lastProgress = System.nanoTime();
        if (upstream != null && wanted == Integer.BYTES && request.position() == wanted) {
          int length = request.getInt(0);
          if (length <= 0 || length > MAX_REQUEST_BYTES) {
            log.info(
                "A request of {} bytes is refused; the limit is {}", length, MAX_REQUEST_BYTES);
            throw new EOFException();
          }
          wanted += length;
        } else if (request.position() == wanted) {
          greeted = wanted != PREAMBLE_BYTES || greeted;
          whole = true;
          request.flip();
          return;
        }
      }
    }

    private void passRequest(SocketChannel behind) throws IOException {
      if (whole) {
        try {
          behind.write(request);
        } catch (IOException refused) {
          // The server has hung up, and its last answer says why.
          request.position(request.limit());
        }
        if (!request.hasRemaining()) {
          whole = false;
          wanted = Integer.BYTES;
          replaceBuffer(request.capacity() > SMALL_BUFFER_BYTES ? NOTHING : request.clear());
        }
      }
    }

    private void passAnswer(SocketChannel behind) throws IOException {
      if (unsentAnswer.hasRemaining() && channel.write(unsentAnswer) > 0) {
        lastProgress = System.nanoTime();
      }
      if (!unsentAnswer.hasRemaining()) {
        unsentAnswer = NOTHING;
        if (behind.read(scratch.clear()) < 0) {
          throw new EOFException();
        }
        if (scratch.flip().hasRemaining()) {
          channel.write(scratch);
          unsentAnswer = ByteBuffer.allocate(scratch.remaining()).put(scratch).flip();
          lastProgress = System.nanoTime();
        }
      }
    }

    private void connect() throws IOException {
      SocketChannel behind = SocketChannel.open();
      try {
        upstream = register(behind, SelectionKey.OP_CONNECT);
        behind.connect(server);
      } catch (IOException e) {
        behind.close();
        throw e;
      }
    }

    private SelectionKey register(SocketChannel socket, int interest) throws IOException {
      socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
      socket.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
      return socket.configureBlocking(false).register(selector, interest, this);
    }

    private void replaceBuffer(ByteBuffer next) {
      buffered += large(next) - large(request);
      request = next;
    }
  }

  private static int large(ByteBuffer buffer) {
    return buffer.capacity() > SMALL_BUFFER_BYTES ? buffer.capacity() : 0;
  }
}
