package dev.heddle.transport;

import io.aeron.exceptions.AeronException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.agrona.collections.IntArrayList;
import org.agrona.sbe.MessageEncoderFlyweight;

/** The real senders' protocol, many times over. A sender's route is its place in the list. */
final class AeronCrowd extends AeronEndpoint implements Crowd {
  /** Each sender's timers are looked at this often. */
  private static final long SWEEP_NANOS = 1_000_000_000;

  private static final int SWEEP_SLICE = 64;
  private static final String HUB = "the ResourceManager";

  private final List<Pipe> pipes = new ArrayList<>();
  private final List<Member> members = new ArrayList<>();
  private final ArrayDeque<Connected> readable = new ArrayDeque<>();
  private final ArrayDeque<Connected> writing = new ArrayDeque<>();
  private final Batch socketBatch = new Batch(this::offerToSocket);
  private final IntArrayList addressees = new IntArrayList();
  private final Consumer<Frame> noteAddressee = this::noteAddressee;
  private final Consumer<Frame> passOn = this::passOn;

  /** Keeps the compiler from dropping the reads that fetch senders ahead. */
  @SuppressWarnings("UnusedVariable")
  private long touched;

  private int swept;
  private long sweepBeganNanos = nowNanos;

  private AeronCrowd() {
    super(null, Hub.DEFAULT_SESSIONS);
  }

  static Crowd connect(InetSocketAddress hub, int sessions, SenderKey key) {
    AeronCrowd crowd = new AeronCrowd();
    try {
      crowd.driver.introduceWith(new SenderProtocol(crowd.workspace, key, HUB, crowd.nowNanos));
      for (int i = 0; i < sessions; i++) {
        Pipe pipe = crowd.new Pipe();
        pipe.lane.dial(hub);
        crowd.pipes.add(pipe);
      }
      return crowd;
    } catch (IOException | AeronException e) {
      crowd.close();
      throw new TransportException(
          "cannot reach " + HUB + " at " + Addresses.describe(hub) + ": " + e.getMessage(), e);
    }
  }

  @Override
  public Sender joinSession(int session, SenderKey key, LinkListener listener) {
    Member member = new Carried(pipes.get(session), key, listener);
    member.protocol.route(members.size());
    return add(member);
  }

  @Override
  public Sender joinRelay(InetSocketAddress relay, SenderKey key, LinkListener listener) {
    return add(new Connected(relay, key, listener));
  }

  @Override
  public int poll() {
    beginPoll();
    return pollOnce();
  }

  @Override
  int receive() {
    int work = 0;
    for (int i = 0; i < pipes.size(); i++) {
      work += pipes.get(i).poll();
    }
    for (Connected next; (next = readable.poll()) != null; work++) {
      next.poll();
    }
    return work + sweep();
  }

  @Override
  int transmit() {
    int work = 0;
    for (int i = 0; i < pipes.size(); i++) {
      work += pipes.get(i).flush();
    }
    for (; !writing.isEmpty(); writing.remove()) {
      work += writing.element().flush();
    }
    return work;
  }

  @Override
  void hangUp() {
    members.forEach(Member::hangUp);
  }

  private Sender add(Member member) {
    members.add(member);
    member.tend();
    return member;
  }

  private boolean deliver(Frame frames, int length) {
    addressees.clear();
    Batch.unpack(frames, length, noteAddressee);
    long sum = 0;
    for (int i = 0; i < addressees.size(); i++) {
      sum += members.get(addressees.getInt(i)).touch();
    }
    touched += sum;
    return Batch.unpack(frames, length, passOn);
  }

  private void noteAddressee(Frame frame) {
    addressees.addInt(memberOf(frame));
  }

  private void passOn(Frame frame) {
    members.get(memberOf(frame)).hear(frame);
  }

  private int memberOf(Frame frame) {
    return Math.floorMod(frame.route(), members.size());
  }

  private int sweep() {
    long due = Math.min(nowNanos - sweepBeganNanos, SWEEP_NANOS) * members.size() / SWEEP_NANOS;
    int end = (int) Math.min(due, swept + SWEEP_SLICE);
    for (; swept < end; swept++) {
      members.get(swept).tend();
    }
    int behind = swept < due ? 1 : 0;
    if (swept == members.size()) {
      swept = 0;
      sweepBeganNanos = nowNanos;
    }
    return behind;
  }

  private boolean offerToSocket(Frame frames, int length) {
    return writing.element().lane.offer(frames, length);
  }

  private abstract class Member implements Sender {
    final SenderProtocol protocol;
    final LinkListener listener;
    boolean queued;

    Member(SenderKey key, LinkListener listener) {
      this.listener = listener;
      protocol = new SenderProtocol(workspace, key, HUB, nowNanos);
    }

    abstract void enqueue();

    void hangUp() {}

    void tend() {
      protocol.tick(nowNanos, listener);
      schedule();
    }

    final void hear(Frame frame) {
      protocol.setTime(nowNanos);
      protocol.receive(frame);
      schedule();
    }

    final void schedule() {
      if (!queued && protocol.hasFrame()) {
        queued = true;
        enqueue();
      }
    }

    @Override
    public final long touch() {
      return protocol.touch();
    }

    @Override
    public final boolean isWritable() {
      return protocol.isWritable();
    }

    @Override
    public final boolean send(MessageEncoderFlyweight message) {
      boolean taken = protocol.send(message);
      schedule();
      return taken;
    }
  }

  private final class Carried extends Member {
    private final Pipe pipe;

    Carried(Pipe pipe, SenderKey key, LinkListener listener) {
      super(key, listener);
      this.pipe = pipe;
    }

    @Override
    void enqueue() {
      pipe.ready.add(this);
    }
  }

  private final class Connected extends Member implements SocketLane.Listener {
    final SocketLane lane;

    Connected(InetSocketAddress relay, SenderKey key, LinkListener listener) {
      super(key, listener);
      lane = new SocketLane(List.of(relay), workspace, waiter, this);
    }

    void poll() {
      lane.keepDialled(nowNanos);
      lane.poll();
      schedule();
    }

    /** What a full or closed socket does not take is found missing by the next probe. */
    int flush() {
      queued = false;
      protocol.setTime(nowNanos);
      int frames = lane.isConnected() ? protocol.flush(socketBatch) : 0;
      socketBatch.transmit();
      socketBatch.clear();
      return frames;
    }

    @Override
    void tend() {
      lane.keepDialled(nowNanos);
      super.tend();
    }

    @Override
    void enqueue() {
      writing.add(this);
    }

    @Override
    void hangUp() {
      lane.hangUp();
    }

    @Override
    public void onConnected() {
      protocol.onReconnect();
    }

    @Override
    public void onFrame(Frame frame) {
      hear(frame);
    }

    @Override
    public void onFailure(String detail) {
      protocol.setUnreachable(detail);
    }

    @Override
    public void onReady() {
      readable.add(this);
    }
  }

  /** One session, with the pace of a relay. */
  private final class Pipe {
    final AeronLane lane =
        new AeronLane(AeronCrowd.this, (from, frames, length) -> deliver(frames, length));
    final ArrayDeque<Member> ready = new ArrayDeque<>();
    private final Batch batch = new Batch(lane);
    private final Pace pace = Pace.ofRelay();

    int poll() {
      return lane.poll();
    }

    int flush() {
      int frames = 0;
      for (Member next; (next = ready.peek()) != null; ready.remove()) {
        next.protocol.setTime(nowNanos);
        frames += next.protocol.flush(batch);
        if (next.protocol.hasFrame()) {
          break;
        }
        next.queued = false;
      }
      if (batch.holdOrTransmit(pace, nowNanos)) {
        awaitTurn(pace);
      }
      return frames;
    }
  }
}
