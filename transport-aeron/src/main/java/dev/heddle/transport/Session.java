package dev.heddle.transport;

import java.util.ArrayDeque;
import java.util.function.Consumer;

/** The hub's way back down one pipe, which any number of peers share, a frame each in turn. */
final class Session {
  /** Replies past this are not sent; their senders ask again. */
  private static final int MAX_REPLY_BYTES = 1 << 20;

  private final String name;
  private final Batch batch;
  private final ByteQueue replies;
  private final ArrayDeque<HubPeer> ready = new ArrayDeque<>();

  /** The peers whose frames can wait for the session's turn, and how many of them have had it. */
  private final ArrayDeque<HubPeer> unhurried = new ArrayDeque<>();

  private int released;
  private boolean closed;

  /** Keeps the compiler from dropping the reads that fetch peers ahead. */
  @SuppressWarnings("UnusedVariable")
  private long touched;

  private final Consumer<HubPeer> toucher =
      peer -> touched += peer.touch() + peer.stream.touchBacklog();

  Session(String name, Workspace workspace, Batch.Wire wire) {
    this.name = name;
    batch = new Batch(wire);
    replies = new ByteQueue(workspace.pages);
  }

  /** Queues a frame with no payload that belongs to no stream. */
  void reply(Frame frame) {
    if (!closed && replies.size() < MAX_REPLY_BYTES) {
      replies.append(frame.buffer, frame.start(), Frame.MIN_BYTES);
    }
  }

  void enqueue(HubPeer peer, boolean urgent) {
    if (!closed) {
      (urgent ? ready : unhurried).add(peer);
    }
  }

  boolean isHolding() {
    return released == 0 && !unhurried.isEmpty();
  }

  /** Lets the frames that have been waiting go with the next flush. */
  void release() {
    released = unhurried.size();
    unhurried.forEach(toucher);
  }

  /** Writes until there is nothing more or the wire is busy. Returns the number of frames. */
  int flush() {
    int frames = 0;
    for (; replies.size() > 0 && batch.makeRoom(Frame.MIN_BYTES); frames++) {
      Frame frame = batch.next();
      replies.take(frame.bytes, frame.start(), Frame.MIN_BYTES);
      batch.add(frame);
    }
    // They have waited, and are few enough. Going last, they could be starved.
    for (; released > 0 && unhurried.element().takeTurn(this, batch, false); frames++) {
      unhurried.remove();
      released--;
    }
    for (HubPeer peer = ready.peek(); peer != null && peer.takeTurn(this, batch, true); frames++) {
      ready.remove();
      peer = ready.peek();
    }
    batch.transmit();
    return frames;
  }

  /** Its peers keep their state, and carry on when they are heard on another session. */
  void close() {
    closed = true;
    replies.clear();
    ready.clear();
    unhurried.clear();
    released = 0;
  }

  @Override
  public String toString() {
    return name;
  }
}
