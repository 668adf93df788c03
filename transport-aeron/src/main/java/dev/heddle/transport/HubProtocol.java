package dev.heddle.transport;

import static java.util.Objects.requireNonNull;

import dev.heddle.protocol.internal.SipHash;
import dev.heddle.transport.HubPeer.State;
import java.security.MessageDigest;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The hub without its I/O: authenticates frames and runs incarnations. It never resends by the
 * clock, because senders probe it; so a dead peer costs nothing, and nothing visits every peer.
 */
final class HubProtocol {
  static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(30);
  private static final long EXPIRY_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

  final Workspace workspace;

  private final KeyResolver keys;
  private final Incarnations incarnations = new Incarnations();
  private final PeerTable peers = new PeerTable();

  /** Kept apart, so that a replayed greeting cannot displace a live peer. */
  private final PeerTable greeted = new PeerTable();

  private final PeerTable lingering = new PeerTable();
  private final Frame reply = new Frame(Frame.MIN_BYTES);
  private final long[] authors = new long[Frame.MAX_BYTES / Frame.MIN_BYTES];
  private int authorCount;
  private final Consumer<Frame> noteAuthor = this::noteAuthor;

  /** Keeps the compiler from dropping the reads that fetch peers ahead. */
  @SuppressWarnings("UnusedVariable")
  private long touched;

  private @Nullable HubListener listener;
  private byte[] lastSecret = new byte[0];
  private @Nullable SipHash lastKey;
  private long nowNanos;
  private long nextExpiryNanos;

  HubProtocol(Workspace workspace, KeyResolver keys, long nowNanos) {
    this.workspace = workspace;
    this.keys = keys;
    this.nowNanos = nowNanos;
    nextExpiryNanos = nowNanos;
  }

  HubListener listener() {
    return requireNonNull(listener);
  }

  /** Starts a duty cycle. */
  void tick(long nowNanos, HubListener listener) {
    this.nowNanos = nowNanos;
    this.listener = listener;
    if (nowNanos - nextExpiryNanos >= 0) {
      nextExpiryNanos = nowNanos + EXPIRY_INTERVAL_NANOS;
      expire(greeted);
      expire(lingering);
    }
  }

  /** Takes the batches of one session, and says of each whether it was well formed. */
  Batch.Wire readerOf(Session session) {
    Consumer<Frame> reader = frame -> receive(session, frame);
    return (frames, length) -> receiveAll(frames, length, reader);
  }

  private boolean receiveAll(Frame frames, int length, Consumer<Frame> reader) {
    authorCount = 0;
    Batch.unpack(frames, length, noteAuthor);
    // In a large cluster no peer is in the cache. In loops this short, the misses overlap.
    long sum = 0;
    for (int i = 0; i < authorCount; i++) {
      HubPeer peer = incarnations.at(authors[i]);
      sum += peer == null ? 0 : peer.touch();
    }
    for (int i = 0; i < authorCount; i++) {
      HubPeer peer = incarnations.at(authors[i]);
      sum += peer == null ? 0 : peer.stream.touch();
    }
    for (int i = 0; i < authorCount; i++) {
      HubPeer peer = incarnations.at(authors[i]);
      sum += peer == null ? 0 : listener().touch(peer);
    }
    touched += sum;
    return Batch.unpack(frames, length, reader);
  }

  private void noteAuthor(Frame frame) {
    authors[authorCount++] = frame.epoch();
  }

  void receive(Session session, Frame frame) {
    try {
      if (frame.version() != Frame.VERSION) {
        String versions = "wire version " + frame.version() + ", not " + Frame.VERSION;
        refuse(session, frame, Rejection.WRONG_VERSION, "it speaks " + versions);
      } else if (!frame.hasKnownKind()
          || (frame.type() != Frame.UP && frame.type() != Frame.HELLO)) {
        workspace.rejections.add(
            Rejection.MALFORMED_FRAME, session, "a frame has an unknown type or kind of sender");
      } else {
        authenticate(session, frame);
      }
    } catch (RuntimeException e) {
      workspace.defer(e);
    }
  }

  void drop(HubPeer peer) {
    peer.state = State.LINGERING;
    if (peer.stream.isAcknowledged()) {
      dismiss(peer);
    } else {
      peer.deadlineNanos = nowNanos + PATIENCE_NANOS;
      lingering.put(peer);
      peer.stream.probeUntilAcknowledged();
      peer.schedule();
    }
  }

  private void authenticate(Session session, Frame frame) {
    HubPeer peer = frame.type() == Frame.UP ? incarnations.authorOf(frame) : null;
    SipHash key = peer == null ? null : peer.knownKey(frame.keyId());
    if (!keys.accepts(frame.keyId())) {
      key = null;
    } else if (key == null) {
      key = resolveKey(frame);
    }
    if (key == null) {
      refuse(
          session, frame, Rejection.UNKNOWN_KEY, frame.sender() + " has no key " + frame.keyId());
    } else if (!frame.isSignedWith(key)) {
      String detail = frame.sender() + " signed with a wrong key; is its cluster secret the same?";
      refuse(session, frame, Rejection.BAD_SIGNATURE, detail);
    } else if (frame.type() == Frame.HELLO) {
      greet(session, frame, key);
    } else if (peer == null) {
      workspace.rejections.add(Rejection.STALE_EPOCH, session, "its incarnation has ended");
      answer(session, frame, Frame.RESET, frame.epoch(), key);
    } else if (peer.stream.admit(frame, peer.id())) {
      peer.follow(session, frame, key);
      advance(peer, frame);
    }
  }

  /** All nodes have the same secret, and share one key that stays in the processor's cache. */
  private @Nullable SipHash resolveKey(Frame frame) {
    byte[] secret = keys.keyOf(frame.sender(), frame.keyId());
    if (secret == null || frame.kind() != SenderId.Kind.NODE) {
      return secret == null ? null : SipHash.of(secret);
    }
    if (lastKey == null || !MessageDigest.isEqual(secret, lastSecret)) {
      lastSecret = secret;
      lastKey = SipHash.of(secret);
    }
    return lastKey;
  }

  private void greet(Session session, Frame hello, SipHash key) {
    HubPeer live = peers.senderOf(hello);
    if (live != null && live.nonce == hello.serial()) {
      workspace.rejections.add(Rejection.REPLAYED, live, "a greeting was repeated");
      return;
    }
    HubPeer peer = greeted.senderOf(hello);
    if (peer == null || peer.nonce != hello.serial()) {
      if (peer != null) {
        forget(peer);
      }
      peer = new HubPeer(this, session, hello, key, incarnations.newEpoch(workspace));
      incarnations.add(peer);
    }
    awaitFirstMessage(peer);
    answer(session, hello, Frame.WELCOME, peer.epoch, key);
  }

  private void awaitFirstMessage(HubPeer peer) {
    peer.deadlineNanos = nowNanos + PATIENCE_NANOS;
    greeted.put(peer);
  }

  private void advance(HubPeer peer, Frame frame) {
    if (peer.state == State.GREETED) {
      if (frame.payloadLength() == 0) {
        awaitFirstMessage(peer);
      } else {
        open(peer);
      }
    }
    if (peer.state != State.GONE) {
      peer.stream.deliver(frame, peer);
    }
    if (peer.state == State.LINGERING && peer.stream.isAcknowledged()) {
      dismiss(peer);
    }
    peer.schedule();
    if (peer.isOpen() && peer.stream.becameWritable()) {
      listener().onWritable(peer);
    }
  }

  private void open(HubPeer peer) {
    greeted.remove(peer);
    peer.state = State.OPEN;
    HubPeer earlier = peers.put(peer);
    HubPeer replaced = earlier != null && earlier.isOpen() ? earlier : null;
    if (earlier != null) {
      forget(earlier);
    }
    try {
      listener().onPeer(peer, replaced);
    } catch (RuntimeException e) {
      workspace.defer(e);
    }
  }

  private void expire(PeerTable table) {
    for (HubPeer peer = table.firstExpired(nowNanos);
        peer != null;
        peer = table.firstExpired(nowNanos)) {
      forget(peer);
    }
  }

  private void dismiss(HubPeer peer) {
    peer.sendReset(reply);
    forget(peer);
  }

  private void forget(HubPeer peer) {
    peer.state = State.GONE;
    peer.stream.release();
    incarnations.remove(peer);
    peers.remove(peer);
    greeted.remove(peer);
    lingering.remove(peer);
  }

  private void answer(Session session, Frame to, int type, long epoch, SipHash key) {
    reply.begin(type, to.sender(), to.keyId(), epoch).route(to.route()).serial(to.serial());
    session.reply(reply.sign(key));
  }

  private void refuse(Session session, Frame frame, Rejection cause, String detail) {
    workspace.rejections.add(cause, session, detail);
    session.reply(reply.refuse(frame));
  }
}
