package dev.heddle.transport;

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
  private int keyId;
  private byte[] key;
  private Session session;
  private long route;
  private boolean queued;
  private @Nullable Object attachment;

  HubPeer(HubProtocol hub, Session session, Frame hello, byte[] key) {
    this.hub = hub;
    this.session = session;
    this.key = key;
    id = hello.sender();
    keyId = hello.keyId();
    nonce = hello.serial();
    route = hello.route();
    epoch = hub.workspace.unique();
    stream =
        new DeliveryStream(hub.workspace, Vocabulary.to(id.kind()), Vocabulary.from(id.kind()));
  }

  byte @Nullable [] knownKey(int id) {
    return id == keyId ? key : null;
  }

  /** Only a fresh, authentic frame may say where the peer is now. */
  void follow(Session from, Frame frame, byte[] provenKey) {
    keyId = frame.keyId();
    key = provenKey;
    if (from != session || frame.route() != route) {
      queued &= from == session;
      session = from;
      route = frame.route();
      stream.rewind();
    }
  }

  void schedule() {
    if (!queued && state != State.GONE && stream.hasFrame()) {
      queued = true;
      session.enqueue(this);
    }
  }

  /** Adds at most one frame to the batch. False if the turn must be taken again later. */
  boolean takeTurn(Session on, Batch batch) {
    if (on != session || !queued) {
      return true;
    }
    if (state != State.GONE && stream.hasFrame()) {
      if (!batch.makeRoom(Frame.MIN_BYTES + stream.nextPayloadLength())) {
        return false;
      }
      Frame frame = batch.next().begin(Frame.DOWN, id, keyId, epoch).route(route);
      batch.add(stream.fill(frame).sign(hub.workspace.hmac, key));
    }
    queued = false;
    schedule();
    return true;
  }

  void sendReset(Frame scratch) {
    scratch.begin(Frame.RESET, id, keyId, epoch).route(route).ack(stream.received());
    session.reply(scratch.sign(hub.workspace.hmac, key));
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
