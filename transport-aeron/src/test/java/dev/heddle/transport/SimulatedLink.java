package dev.heddle.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** The two protocols joined by lists of frames that a test may tamper with, in simulated time. */
final class SimulatedLink {
  final Workspace hubSpace = new Workspace();
  final Workspace senderSpace = new Workspace();
  final List<byte[]> up = new ArrayList<>();
  final List<byte[]> down = new ArrayList<>();
  Recorder atSender = new Recorder();
  Recorder atHub = new Recorder();
  HubProtocol hub = new HubProtocol(hubSpace, Samples.KEYS, 0);
  Session session = newSession(down);
  SenderProtocol sender = newSender(Samples.keyOf(Samples.NODE));

  private final Batch batch = new Batch(into(up));
  private long now;

  static Frame frameOf(byte[] bytes) {
    Frame frame = new Frame(Frame.MAX_BYTES);
    frame.buffer.putBytes(0, bytes);
    return frame;
  }

  static byte[] bytesOf(Frame frame) {
    return Arrays.copyOfRange(frame.bytes, frame.start(), frame.start() + frame.length());
  }

  Session newSession(List<byte[]> output) {
    return new Session("a test", hubSpace, into(output));
  }

  SenderProtocol newSender(SenderKey key) {
    return new SenderProtocol(senderSpace, key, "the hub", now);
  }

  Peer peer() {
    return atHub.peers.get(Samples.NODE);
  }

  boolean sendUp(int number, int size) {
    return sender.send(Samples.from(Samples.NODE, number, size));
  }

  boolean sendDown(int number, int size) {
    return peer().send(Samples.to(Samples.NODE, number, size));
  }

  /** Lets time pass, and has both ends put their frames in the lists. */
  void tick(long millis) {
    now += MILLISECONDS.toNanos(millis);
    hub.tick(now, atHub);
    sender.tick(now, atSender);
    sender.flush(batch);
    batch.transmit();
    session.release();
    session.flush();
  }

  void deliver() {
    drain(up, frame -> hub.receive(session, frame));
    drain(down, sender::receive);
    hubSpace.throwDeferred();
    senderSpace.throwDeferred();
  }

  /** Runs without faults. */
  void run(int millis) {
    for (int i = 0; i < millis; i += 10) {
      tick(10);
      deliver();
    }
  }

  /** Opens the link with message 0. */
  SimulatedLink open() {
    sendUp(0, 10);
    run(100);
    return this;
  }

  private static void drain(List<byte[]> frames, Consumer<Frame> receiver) {
    frames.forEach(bytes -> receiver.accept(frameOf(bytes)));
    frames.clear();
  }

  private static Batch.Wire into(List<byte[]> list) {
    return (frames, length) -> Batch.unpack(frames, length, frame -> list.add(bytesOf(frame)));
  }
}
