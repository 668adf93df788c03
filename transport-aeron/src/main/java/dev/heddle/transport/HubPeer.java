package dev.heddle.transport;

import dev.heddle.protocol.internal.SipHash;
import org.agrona.sbe.MessageEncoderFlyweight;
import org.jspecify.annotations.Nullable;

/** All that the hub keeps for one incarnation of one sender. */
final class HubPeer implements Peer, MessageSplitter.Sink {
  enum State {
    /** Has an epoch, but has sent no message. The listener does not know of it. */
    GREETED,
    OPEN,
    /** Dropped, with messages still to deliver. */
    LINGERING,
    GONE
  }

  final long nonce;
  final long epoch;
  final DeliveryStream stream;
  State state = State.GREETED;
  long deadlineNanos;

  private final HubProtocol hub;
  private final SenderId id;

  // The id again, where checking a frame against it costs no further cache miss.
  private final SenderId.Kind kind;
  private final long high;
  private final long low;

  private int keyId;
  private SipHash key;
  private Session session;
  private long route;
  private boolean queuedUrgent;
  private boolean queuedUnhurried;

  /** The stream's position after the last message that cannot wait. */
  private long urgentUpTo;

  private @Nullable Object attachment;

  HubPeer(HubProtocol hub, Session session, Frame hello, SipHash key, long epoch) {
    this.hub = hub;
    this.session = session;
    this.key = key;
    id = hello.sender();
    keyId = hello.keyId();
    nonce = hello.serial();
    route = hello.route();
    this.epoch = epoch;
    kind = id.kind();
    high = id.high();
    low = id.low();
    stream =
        new DeliveryStream(hub.workspace, Vocabulary.to(id.kind()), Vocabulary.from(id.kind()));
  }

  /** Reads both ends of the object, to bring it into the cache. */
  long touch() {
    return nonce + (attachment == null ? 0 : 1);
  }

  boolean isNamedBy(Frame frame) {
    return frame.epoch() == epoch && frame.names(kind, high, low);
  }

  @Nullable SipHash knownKey(int id) {
    return id == keyId ? key : null;
  }

  /** Only a fresh, authentic frame may say where the peer is now. */
  void follow(Session from, Frame frame, SipHash provenKey) {
    keyId = frame.keyId();
    if (!key.equals(provenKey)) {
      key = provenKey;
    }
    if (from != session || frame.route() != route) {
      queuedUrgent &= from == session;
      queuedUnhurried &= from == session;
      session = from;
      route = frame.route();
      stream.rewind();
    }
  }

  void schedule() {
    if (queuedUrgent || state == State.GONE || !stream.hasFrame()) {
      return;
    }
    boolean pressing = stream.isPressing(urgentUpTo);
    if (kind == SenderId.Kind.NODE) {
      if (pressing) {
        session.hurryNodes();
      }
      if (!queuedUnhurried) {
        queuedUnhurried = true;
        session.enqueueNode(this);
      }
    } else if (pressing) {
      queuedUrgent = true;
      session.enqueueMaster(this, true);
    } else if (!queuedUnhurried) {
      queuedUnhurried = true;
      session.enqueueMaster(this, false);
    }
  }

  /** Adds at most one frame to the batch. False if the turn must be taken again later. */
  boolean takeTurn(Session on, Batch batch, boolean urgent) {
    if (on != session) {
      return true;
    }
    if (state != State.GONE && stream.hasFrame()) {
      if (!batch.makeRoom(Frame.MIN_BYTES + stream.nextPayloadLength())) {
        return false;
      }
      Frame frame = batch.next().begin(Frame.DOWN, kind, high, low, keyId, epoch).route(route);
      batch.add(stream.fill(frame).sign(key));
    }
    queuedUrgent &= !urgent;
    queuedUnhurried &= urgent;
    schedule();
    return true;
  }

  void sendReset(Frame scratch) {
    scratch.begin(Frame.RESET, id, keyId, epoch).route(route).ack(stream.received());
    session.reply(scratch.sign(key));
  }

  @Override
  public SenderId id() {
    return id;
  }

  @Override
  public int keyId() {
    return keyId;
  }

  @Override
  public @Nullable Object attachment() {
    return attachment;
  }

  @Override
  public void attach(@Nullable Object attachment) {
    this.attachment = attachment;
  }

  @Override
  public boolean isOpen() {
    return state == State.OPEN;
  }

  @Override
  public boolean isWritable() {
    return isOpen() && stream.isWritable();
  }

  @Override
  public boolean send(MessageEncoderFlyweight message) {
    if (!isOpen() || !stream.send(message)) {
      return false;
    }
    urgentUpTo = stream.end();
    schedule();
    return true;
  }

  @Override
  public boolean sendUnhurried(MessageEncoderFlyweight message) {
    if (!isOpen() || !stream.send(message)) {
      return false;
    }
    schedule();
    return true;
  }

  @Override
  public void drop() {
    if (isOpen()) {
      hub.drop(this);
    }
  }

  @Override
  public void onMessage(Message message) {
    if (isOpen()) {
      hub.listener().onMessage(this, message);
    }
  }

  @Override
  public void onMalformed(String cause) {
    if (isOpen()) {
      hub.listener().onMalformed(this, cause);
    }
  }

  @Override
  public String toString() {
    return id.toString();
  }
}
