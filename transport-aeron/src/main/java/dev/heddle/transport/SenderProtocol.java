package dev.heddle.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.heddle.transport.LinkStatus.State;
import org.agrona.sbe.MessageEncoderFlyweight;

/** A node's or a master's end of a link, without its I/O. It keeps the link's only timers. */
final class SenderProtocol implements Outbox, MessageSplitter.Sink {
  /** A probe rides on data if it can: a heartbeat each second then needs no frame besides. */
  private static final long PROBE_WITH_DATA_NANOS = MILLISECONDS.toNanos(900);

  private static final long PROBE_ALONE_NANOS = MILLISECONDS.toNanos(1250);
  private static final long PROBE_AGAIN_NANOS = MILLISECONDS.toNanos(400);
  private static final long UNREACHABLE_NANOS = MILLISECONDS.toNanos(3000);

  private final Workspace workspace;
  private final SenderKey key;
  private final RollingKey signing;
  private final String hubName;
  private DeliveryStream stream;
  private LinkListener listener = message -> {};
  private volatile LinkStatus status;

  private long nonce;

  /** 0 until the hub has welcomed this incarnation. */
  private long epoch;

  private boolean helloDue;
  private long nowNanos;
  private long route;
  private long lastProbeNanos;
  private long lastSentNanos;
  private long lastHeardNanos;
  private boolean awaitingAnswer;
  private long awaitingSinceNanos;
  private long lossyResets;

  /**
   * @param hubName such as "the ResourceManager at host:port"
   */
  SenderProtocol(Workspace workspace, SenderKey key, String hubName, long nowNanos) {
    this.workspace = workspace;
    this.key = key;
    signing = new RollingKey(key);
    this.hubName = hubName;
    this.nowNanos = nowNanos;
    status = new LinkStatus(State.CONNECTING, "connecting to " + hubName);
    stream = newStream();
    nonce = workspace.unique();
    probe();
  }

  LinkStatus status() {
    return status;
  }

  boolean isAcknowledged() {
    return stream.isAcknowledged();
  }

  /** How many resets have discarded messages. */
  long lossyResets() {
    return lossyResets;
  }

  /** Stamps its frames as a relay would. */
  void route(long route) {
    this.route = route;
  }

  /** For an owner of many, which does not {@link #tick} each in every cycle. */
  void setTime(long nowNanos) {
    this.nowNanos = nowNanos;
  }

  /** Reads what sending or taking a frame will, to bring it into the cache. */
  long touch() {
    return nonce + key.sender.high() + signing.id() + signing.key().touch() + stream.touch();
  }

  boolean hasFrame() {
    return epoch == 0 ? helloDue : stream.hasFrame();
  }

  /** Starts a duty cycle. */
  void tick(long nowNanos, LinkListener listener) {
    this.nowNanos = nowNanos;
    this.listener = listener;
    signing.follow();
    if (isProbeDue()) {
      probe();
    }
    if (awaitingAnswer
        && nowNanos - awaitingSinceNanos >= UNREACHABLE_NANOS
        && status.state() != State.UNREACHABLE) {
      setUnreachable(hubName + " does not answer; is it running?");
    }
  }

  private boolean isProbeDue() {
    if (!awaitingAnswer) {
      // Any frame shows its reader what was lost, so a link that is busy both ways needs no probe.
      return Math.max(nowNanos - lastSentNanos, nowNanos - lastHeardNanos) >= PROBE_ALONE_NANOS;
    }
    // A hub that is merely slow must not be buried under the probes of all its senders.
    boolean eager = epoch == 0 || lastProbeNanos == awaitingSinceNanos;
    return nowNanos - lastProbeNanos >= (eager ? PROBE_AGAIN_NANOS : PROBE_ALONE_NANOS);
  }

  /** Asks the hub for an answer, which acknowledges what arrived and reveals what did not. */
  void probe() {
    lastProbeNanos = nowNanos;
    lastSentNanos = nowNanos;
    if (!awaitingAnswer) {
      awaitingAnswer = true;
      awaitingSinceNanos = nowNanos;
    }
    helloDue = epoch == 0;
    stream.probe();
  }

  /** Has the hub acknowledge the end of what is queued as soon as it arrives. */
  void probeWhenSent() {
    stream.probeUntilAcknowledged();
  }

  /** The pipe is new, so whatever was in the old one is lost. */
  void onReconnect() {
    stream.rewind();
    probe();
    awaitingSinceNanos = nowNanos;
    if (status.state() == State.UNREACHABLE) {
      setStatus(State.CONNECTING, "connecting to " + hubName);
    }
  }

  Frame introduce(Frame frame, int session) {
    return frame
        .begin(Frame.INTRODUCTION, key.sender, signing.id(), 0)
        .serial(session)
        .sign(signing.key());
  }

  void setUnreachable(String detail) {
    setStatus(State.UNREACHABLE, detail);
  }

  /** Adds frames to the batch for as long as it has room. Returns how many. */
  int flush(Batch batch) {
    if (epoch == 0) {
      if (!helloDue || !batch.makeRoom(Frame.MIN_BYTES)) {
        return 0;
      }
      helloDue = false;
      batch.add(begin(batch, Frame.HELLO).serial(nonce).sign(signing.key()));
      return 1;
    }
    int frames = 0;
    for (;
        stream.hasFrame() && batch.makeRoom(Frame.MIN_BYTES + stream.nextPayloadLength());
        frames++) {
      if (awaitingAnswer
          ? nowNanos - lastProbeNanos >= PROBE_AGAIN_NANOS
          : nowNanos - lastHeardNanos >= PROBE_WITH_DATA_NANOS) {
        probe();
      }
      lastSentNanos = nowNanos;
      batch.add(stream.fill(begin(batch, Frame.UP)).sign(signing.key()));
    }
    return frames;
  }

  void receive(Frame frame) {
    try {
      if (frame.version() != Frame.VERSION || frame.type() == Frame.REFUSED) {
        onRefusal(frame);
      } else if (!frame.names(key.sender) || !signing.hasSigned(frame)) {
        workspace.rejections.add(Rejection.BAD_SIGNATURE, hubName, "a frame was wrongly signed");
      } else {
        switch (frame.type()) {
          case Frame.WELCOME -> onWelcome(frame);
          case Frame.DOWN -> onData(frame);
          case Frame.RESET -> onReset(frame);
          default ->
              workspace.rejections.add(
                  Rejection.MALFORMED_FRAME, hubName, "a frame has a wrong type");
        }
      }
    } catch (RuntimeException e) {
      workspace.defer(e);
    }
  }

  /** A refusal cannot be signed, so it changes the status and nothing else. */
  private void onRefusal(Frame frame) {
    if (frame.epoch() != epoch || (epoch == 0 && frame.serial() != nonce)) {
      workspace.rejections.add(Rejection.STALE_EPOCH, hubName, "a refusal was for another link");
      return;
    }
    awaitingAnswer = false;
    lastHeardNanos = nowNanos;
    int version = frame.version();
    if (version == Frame.VERSION) {
      setStatus(
          State.KEY_REFUSED,
          hubName
              + " refused the key of "
              + (key.sender.kind() == SenderId.Kind.NODE
                  ? "this node; give both the same cluster secret"
                  : key.sender + "; the attempt has ended, or its credential is wrong"));
    } else {
      setStatus(
          State.VERSION_MISMATCH,
          "%s speaks wire version %d and this process %d; upgrade %s"
              .formatted(
                  hubName,
                  version,
                  Frame.VERSION,
                  version > Frame.VERSION ? "this process" : "it"));
    }
  }

  private void onWelcome(Frame frame) {
    if (epoch == 0 && frame.serial() == nonce) {
      epoch = frame.epoch();
      heard();
    }
  }

  private void onData(Frame frame) {
    if (frame.epoch() != epoch) {
      workspace.rejections.add(Rejection.STALE_EPOCH, hubName, "its incarnation has ended");
    } else if (stream.admit(frame, key.sender)) {
      heard();
      stream.deliver(frame, this);
      if (stream.becameWritable()) {
        listener.onWritable();
      }
    }
  }

  private void onReset(Frame frame) {
    if (epoch == 0 || frame.epoch() != epoch) {
      return;
    }
    DeliveryStream ended = stream;
    ended.acknowledge(frame.ack());
    if (!ended.isAcknowledged()) {
      lossyResets++;
    }
    ended.release();
    stream = newStream();
    nonce = workspace.unique();
    epoch = 0;
    awaitingAnswer = false;
    probe();
    listener.onReset();
    if (ended.becameWritable()) {
      listener.onWritable();
    }
  }

  private void heard() {
    awaitingAnswer = false;
    lastHeardNanos = nowNanos;
    if (!status.isConnected()) {
      setStatus(State.CONNECTED, "connected to " + hubName);
    }
  }

  private void setStatus(State state, String detail) {
    if (state != status.state() || !detail.equals(status.detail())) {
      status = new LinkStatus(state, detail);
      try {
        listener.onStatus(status);
      } catch (RuntimeException e) {
        workspace.defer(e);
      }
    }
  }

  private Frame begin(Batch batch, int type) {
    return batch.next().begin(type, key.sender, signing.id(), epoch).route(route);
  }

  private DeliveryStream newStream() {
    SenderId.Kind kind = key.sender.kind();
    return new DeliveryStream(workspace, Vocabulary.from(kind), Vocabulary.to(kind));
  }

  @Override
  public boolean isWritable() {
    return stream.isWritable();
  }

  @Override
  public boolean send(MessageEncoderFlyweight message) {
    return stream.send(message);
  }

  @Override
  public SenderId id() {
    return key.sender;
  }

  @Override
  public void onMessage(Message message) {
    listener.onMessage(message);
  }

  @Override
  public void onMalformed(String cause) {
    // Already counted and logged, and a sender can do nothing more about it.
  }
}
