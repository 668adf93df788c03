package dev.heddle.transport.store;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.agrona.CloseHelper;

/**
 * What members tell each other beside Aeron, even while it is not running: who leads, who has a
 * log, and the leader's lease. Each sends sealed pings, and believes only answers to its own.
 *
 * <p>A follower that answers its leader backs that term for one lease, during which it neither
 * backs nor leads another. The leader counts from when it sent the ping, so leases never overlap,
 * and answers that waited out a pause in a socket extend nothing.
 */
final class Peers implements AutoCloseable {
  static final long NO_TERM = -1;
  static final int NOBODY = -1;

  private static final byte VERSION = 1;
  private static final byte PING = 0;
  private static final byte ANSWER = 1;
  private static final int BYTES = 40;

  /**
   * @param blank whether it has no log, and has not lost one
   * @param term the one it leads or follows
   * @param elected whether it leads that term
   */
  record Status(boolean blank, boolean elected, long term, long logStart) {}

  private record Heard(Status status, long askedNanos) {}

  private final StoreOptions options;
  private final DatagramChannel socket;
  private final ByteBuffer input = ByteBuffer.allocate(2 * (BYTES + Seal.OVERHEAD));
  private final long incarnation = ByteBuffer.wrap(Seal.random(Long.BYTES)).getLong();
  private final long leaseNanos;
  private final Map<Integer, Heard> heard = new TreeMap<>();
  private Status own = new Status(false, false, NO_TERM, 0);
  private int leader = NOBODY;
  private List<byte[]> keys;
  private Seal seal;
  private long nextPingNanos = System.nanoTime();
  private long backedTerm = NO_TERM;
  private long backedUntilNanos;
  private volatile long leaseEndNanos = System.nanoTime();

  Peers(StoreOptions options, Selector selector) throws IOException {
    this.options = options;
    keys = options.keys();
    seal = new Seal(keys, "pings");
    leaseNanos = options.timeoutNanos * 9 / 10;
    // An earlier process may have backed a term just now.
    backedUntilNanos = System.nanoTime() + leaseNanos;
    socket = DatagramChannel.open();
    try {
      socket.bind(options.members.get(options.self)).configureBlocking(false);
      socket.register(selector, SelectionKey.OP_READ);
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  /** Thread-safe. */
  boolean hasLease() {
    return leaseEndNanos - System.nanoTime() > 0;
  }

  /** Whom this member follows. */
  int leader() {
    return leader;
  }

  /** The first other member that has lately given such a status. */
  int find(Predicate<Status> test) {
    return matching(test).findFirst().orElse(NOBODY);
  }

  boolean areAllBlank() {
    return matching(Status::blank).count() == options.memberCount() - 1;
  }

  void work(Status status, long now) throws IOException {
    if (status.term != own.term || status.elected != own.elected) {
      leader = NOBODY;
      leaseEndNanos = now;
      nextPingNanos = now;
    }
    own = status;
    if (!keys.equals(options.keys())) {
      keys = options.keys();
      seal = new Seal(keys, "pings");
    }
    for (int i = 0; i < 16 && socket.receive(input.clear()) != null; i++) {
      byte[] sealed = Arrays.copyOf(input.array(), input.position());
      byte[] plain = seal.open(context(options.self), sealed);
      if (plain != null) {
        receive(ByteBuffer.wrap(plain), now);
      }
    }
    if (now - nextPingNanos >= 0 && (own.elected || own.term == NO_TERM)) {
      nextPingNanos = now + options.heartbeatNanos();
      for (int member = 0; member < options.memberCount(); member++) {
        if (member != options.self) {
          send(member, PING, incarnation, now, false);
        }
      }
    }
  }

  @Override
  public void close() {
    CloseHelper.quietClose(socket);
  }

  private IntStream matching(Predicate<Status> test) {
    long since = System.nanoTime() - 2 * options.timeoutNanos;
    return heard.entrySet().stream()
        .filter(peer -> peer.getValue().askedNanos - since > 0 && test.test(peer.getValue().status))
        .mapToInt(Map.Entry::getKey);
  }

  private void receive(ByteBuffer message, long now) {
    byte type = message.get();
    int from = message.get();
    long asker = message.getLong();
    long askedNanos = message.getLong();
    boolean backs = message.get() != 0;
    Status status =
        new Status(message.get() != 0, message.get() != 0, message.getLong(), message.getLong());
    boolean sameTerm = own.term != NO_TERM && status.term == own.term;
    if (type == PING) {
      boolean fromLeader = sameTerm && status.elected;
      if (fromLeader) {
        leader = from;
      }
      send(from, ANSWER, asker, askedNanos, fromLeader && back(System.nanoTime()));
    } else if (asker == incarnation) {
      heard.put(from, new Heard(status, askedNanos));
      if (backs && sameTerm && askedNanos + leaseNanos - leaseEndNanos > 0 && back(now)) {
        leaseEndNanos = askedNanos + leaseNanos;
      }
    }
  }

  private boolean back(long now) {
    if (backedTerm != own.term && now - backedUntilNanos < 0) {
      return false;
    }
    backedTerm = own.term;
    backedUntilNanos = now + leaseNanos;
    return true;
  }

  private void send(int to, byte type, long asker, long askedNanos, boolean backs) {
    ByteBuffer message = ByteBuffer.allocate(BYTES).put(type).put((byte) options.self);
    message.putLong(asker).putLong(askedNanos).put(flag(backs));
    message.put(flag(own.blank)).put(flag(own.elected)).putLong(own.term).putLong(own.logStart);
    try {
      byte[] sealed = seal.seal(context(to), message.array(), BYTES);
      socket.send(ByteBuffer.wrap(sealed), options.members.get(to));
    } catch (IOException e) {
      // No route is the same as a lost datagram.
    }
  }

  private static byte[] context(int addressee) {
    return new byte[] {VERSION, (byte) addressee};
  }

  private static byte flag(boolean value) {
    return (byte) (value ? 1 : 0);
  }
}
