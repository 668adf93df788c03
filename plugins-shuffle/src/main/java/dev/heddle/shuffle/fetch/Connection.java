package dev.heddle.shuffle.fetch;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.shuffle.format.Proofs;
import dev.heddle.shuffle.format.Segment;
import dev.heddle.shuffle.format.Wire;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnresolvedAddressException;
import java.security.MessageDigest;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The consumer's half of {@link Wire}, on a plain socket, so that a task loads no Netty. */
final class Connection implements Body, Closeable {
  static final int INBOX_BYTES = 128 * 1024;

  /** The JDK reads into the heap through a buffer of the read's size, and keeps that buffer. */
  private static final int MAX_HEAP_READ_BYTES = 256 * 1024;

  private static final int LEAST_DIRECT_READ_BYTES = 32 * 1024;

  private final Partition partition;
  private final FetchSettings settings;
  private final ByteBuffer inbox;
  private final SocketChannel channel;
  private final Selector selector;
  private final Tunnel.Pipe socket = new Plain();
  private byte @Nullable [] expectedProof;
  private @Nullable Tunnel tunnel;
  private long remaining;

  Connection(Partition partition, FetchSettings settings, ByteBuffer inbox) throws IOException {
    this.partition = partition;
    this.settings = settings;
    this.inbox = inbox.clear().flip();
    selector = Selector.open();
    try {
      channel = SocketChannel.open();
    } catch (IOException e) {
      selector.close();
      throw e;
    }
  }

  void open(String host, int port, String pin) throws FetchException {
    try {
      channel.configureBlocking(false);
      channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
      if (!channel.connect(new InetSocketAddress(host, port))) {
        while (!channel.finishConnect()) {
          await(SelectionKey.OP_CONNECT, settings.connectMillis(), "it accepted no connection");
        }
      }
      if (!pin.isEmpty()) {
        tunnel = new Tunnel(socket, host, port, pin);
      }
    } catch (UnresolvedAddressException e) {
      throw new FetchException(Fault.SERVICE, "the host's name is unknown");
    } catch (IOException e) {
      throw broken(e);
    }
    byte[] nonce = Proofs.nonce();
    ByteBuffer greeting = ByteBuffer.allocate(256).put(Wire.GREETING.getBytes(US_ASCII));
    putName(greeting.put(Wire.VERSION).put((byte) 0), partition.application());
    write(greeting.put(nonce).flip());
    if (need(Integer.BYTES).getInt() != Wire.MAGIC) {
      throw new FetchException(Fault.INCOMPATIBLE, "what listens there is not Heddle's shuffle");
    }
    readStatus();
    byte[] theirs = readBytes(Wire.NONCE_BYTES);
    byte[] secret = partition.secret();
    write(ByteBuffer.wrap(Proofs.ofConsumer(secret, partition.application(), nonce, theirs)));
    expectedProof = Proofs.ofService(secret, partition.application(), nonce, theirs);
  }

  void request(List<String> names) throws FetchException {
    int length = Integer.BYTES;
    for (String name : names) {
      length += 1 + name.length();
    }
    ByteBuffer frame = ByteBuffer.allocate(Integer.BYTES + length);
    frame.putInt(length).putInt(partition.number());
    names.forEach(name -> putName(frame, name));
    write(frame.flip());
    if (expectedProof != null) {
      readStatus();
      if (!MessageDigest.isEqual(expectedProof, readBytes(Wire.PROOF_BYTES))) {
        throw new FetchException(Fault.SERVICE, "it cannot prove that it knows the job's secret");
      }
      expectedProof = null;
    }
  }

  /** Moves to the answer for the next name, past whatever is left of the last. */
  Segment nextSegment() throws FetchException {
    while (remaining > 0) {
      next();
    }
    readStatus();
    Segment segment = Segment.read(need(Segment.BYTES));
    if (segment.stored() < 0 || segment.raw() < 0) {
      throw garbled();
    }
    remaining = segment.stored();
    return segment;
  }

  @Override
  public long remaining() {
    return remaining;
  }

  @Override
  public void read(ByteBuffer into) throws FetchException {
    int room = into.isDirect() ? into.remaining() : Math.min(into.remaining(), MAX_HEAP_READ_BYTES);
    int count = (int) Math.min(remaining, room);
    if (inbox.hasRemaining() || count < LEAST_DIRECT_READ_BYTES) {
      count = Math.min(count, need(1).remaining());
      into.put(into.position(), inbox, inbox.position(), count);
      inbox.position(inbox.position() + count);
    } else {
      count = receive(into.slice(into.position(), count));
    }
    into.position(into.position() + count);
    remaining -= count;
  }

  @Override
  public ByteBuffer next() throws FetchException {
    int count = (int) Math.min(remaining, need(1).remaining());
    ByteBuffer bytes = inbox.slice(inbox.position(), count);
    inbox.position(inbox.position() + count);
    remaining -= count;
    return bytes;
  }

  /** Any thread may call it, to end a wait. */
  @Override
  public void close() {
    try (selector) {
      channel.close();
    } catch (IOException e) {
      // Nothing more was wanted of it.
    }
  }

  private void readStatus() throws FetchException {
    byte status = need(1).get();
    if (status == Wire.OK) {
      return;
    }
    int length = Short.toUnsignedInt(need(Short.BYTES).getShort());
    if (length > Wire.MAX_REASON_BYTES) {
      throw garbled();
    }
    String reason = new String(readBytes(length), UTF_8).replaceAll("\\p{C}", "?");
    throw switch (status) {
      case Wire.MISSING -> FetchException.badOutput(reason);
      case Wire.BUSY -> new FetchException(Fault.BUSY, reason);
      case Wire.DENIED -> new FetchException(Fault.SERVICE, reason);
      case Wire.INCOMPATIBLE -> new FetchException(Fault.INCOMPATIBLE, reason);
      default -> garbled();
    };
  }

  private byte[] readBytes(int count) throws FetchException {
    byte[] bytes = new byte[count];
    need(count).get(bytes);
    return bytes;
  }

  private ByteBuffer need(int bytes) throws FetchException {
    while (inbox.remaining() < bytes) {
      try {
        receive(inbox.compact());
      } finally {
        inbox.flip();
      }
    }
    return inbox;
  }

  private int receive(ByteBuffer into) throws FetchException {
    try {
      return tunnel == null ? socket.receive(into) : tunnel.receive(into);
    } catch (IOException e) {
      throw broken(e);
    }
  }

  private void write(ByteBuffer bytes) throws FetchException {
    try {
      if (tunnel == null) {
        socket.send(bytes);
      } else {
        tunnel.send(bytes);
      }
    } catch (IOException e) {
      throw broken(e);
    }
  }

  private final class Plain implements Tunnel.Pipe {
    @Override
    public int receive(ByteBuffer into) throws IOException {
      int count;
      while ((count = channel.read(into)) == 0) {
        await(SelectionKey.OP_READ, settings.readMillis(), "it sent nothing");
      }
      if (count < 0) {
        throw new FetchException(Fault.SERVICE, "it closed the connection");
      }
      return count;
    }

    @Override
    public void send(ByteBuffer bytes) throws IOException {
      while (bytes.hasRemaining()) {
        if (channel.write(bytes) == 0) {
          await(SelectionKey.OP_WRITE, settings.readMillis(), "it read nothing");
        }
      }
    }
  }

  private void await(int operation, int millis, String what) throws IOException {
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
    try {
      channel.register(selector, operation);
      long left = millis;
      while (selector.select(key -> {}, left) == 0) {
        left = TimeUnit.NANOSECONDS.toMillis(deadline - System.nanoTime());
        if (left <= 0 || Thread.currentThread().isInterrupted()) {
          throw new FetchException(
              Fault.SERVICE, "timed out: " + what + " for " + millis + " ms", millis);
        }
      }
    } catch (ClosedSelectorException | CancelledKeyException e) {
      throw new IOException("the shuffle has been closed", e);
    }
  }

  private static void putName(ByteBuffer out, String name) {
    out.put((byte) name.length()).put(name.getBytes(US_ASCII));
  }

  private static FetchException garbled() {
    return new FetchException(Fault.SERVICE, "its answer is garbled");
  }

  private static FetchException broken(IOException e) {
    return e instanceof FetchException known
        ? known
        : new FetchException(Fault.SERVICE, Objects.toString(e.getMessage(), e.toString()));
  }
}
